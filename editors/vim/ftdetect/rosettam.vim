" MATLAB and Objective-C use .m too, so a file is M only if it starts like M.
scriptencoding utf-8
autocmd BufRead *.m if match(getline(1, 100), '[⍝←]\|^axis \S\+ = ') >= 0 | set filetype=rosettam | endif

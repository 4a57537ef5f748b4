" MATLAB and Objective-C use .m too, so a file is M only if it starts like M.
autocmd BufRead,BufWritePost *.m if &filetype !=# 'rosettam' && rosettam#IsM(getline(1, 100)) | set filetype=rosettam | endif

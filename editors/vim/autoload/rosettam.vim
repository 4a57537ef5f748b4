scriptencoding utf-8

" editors/vscode/detect.js has the same two patterns.
let s:m = '\v\C^\s*(⍝|(use|save) "|precision f(32|64)|axis [^ =]+ *(\=|≅|≤|\<\=|\\cong)|(input |state )?[^ (=%/]+ *(: *\[|←|\<- )|[^%/"''=;#]*(←|\<- ))'
let s:foreign = '\v\C^\s*(\%|//|/\*|#(import|include|define|pragma|if)|\@|(function|classdef)>|[[:alnum:]_.]+ *\=)'

" The first line that is surely M, or surely not, decides.
function! rosettam#IsM(lines) abort
  for l:line in a:lines
    if l:line =~ s:foreign
      return 0
    elseif l:line =~ s:m
      return 1
    endif
  endfor
  return 0
endfunction

function! rosettam#ServerCommand() abort
  return [get(g:, 'rosettam_mc', 'mc'), '--lsp'] + get(g:, 'rosettam_mc_arguments', [])
endfunction

" The repository that a buffer's file is in, or else nothing.
function! rosettam#Root(buffer) abort
  let l:folder = expand('#' . a:buffer . ':p:h')
  while getftype(l:folder . '/.git') ==# ''
    if l:folder ==# fnamemodify(l:folder, ':h')
      return ''
    endif
    let l:folder = fnamemodify(l:folder, ':h')
  endwhile
  return l:folder
endfunction

scriptencoding utf-8
setlocal commentstring=⍝\ %s expandtab shiftwidth=2
let b:undo_ftplugin = 'setlocal commentstring< expandtab< shiftwidth<'

if has('nvim-0.7') && get(g:, 'rosettam_lsp', 1) && executable(rosettam#ServerCommand()[0])
  lua require('rosettam').attach()
  let b:undo_ftplugin .= " | setlocal omnifunc< tagfunc< | call luaeval('require(\"rosettam\").detach()')"
endif

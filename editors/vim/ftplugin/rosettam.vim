scriptencoding utf-8
setlocal commentstring=⍝\ %s expandtab shiftwidth=2
let b:undo_ftplugin = 'setlocal commentstring< expandtab< shiftwidth<'

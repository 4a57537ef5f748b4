" Vim has no client of its own, so ALE starts the server. Neovim starts it from the ftplugin.
if has('nvim-0.7') || !get(g:, 'rosettam_lsp', 1)
  finish
endif

call ale#linter#Define('rosettam', {
\ 'name': 'mc',
\ 'lsp': 'stdio',
\ 'executable': {_ -> rosettam#ServerCommand()[0]},
\ 'command': {_ -> '%e ' . join(map(rosettam#ServerCommand()[1:], 'ale#Escape(v:val)'))},
\ 'project_root': {buffer -> empty(rosettam#Root(buffer)) ? expand('#' . buffer . ':p:h') : rosettam#Root(buffer)},
\})

-- Edits main.m as a user would, with Neovim's own client, and writes what it saw to seen.json.
local seen = {}

local function wait(condition)
  assert(vim.wait(200000, condition, 10), 'the server did not answer')
end

local function ask(method, more)
  local params = vim.tbl_extend('force', vim.lsp.util.make_position_params(), more or {})
  local _, answer = next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 200000))
  return answer.result
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

local function session()
  vim.cmd('edit matlab.m')
  seen.matlab = { vim.bo.filetype, #vim.lsp.buf_get_clients(0) }

  vim.cmd('edit main.m')
  wait(function() return #vim.diagnostic.get(0) > 0 end)
  local found = vim.diagnostic.get(0)[1]
  seen.underlined = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)

  vim.fn.search('+')
  local range = vim.lsp.util.make_range_params().range
  local fixes = ask('codeAction', { range = range, context = { diagnostics = {} } })
  vim.lsp.util.apply_workspace_edit(fixes[2].edit, 'utf-16')
  wait(function() return #vim.diagnostic.get(0) == 0 end)

  vim.fn.cursor(1, 1)
  vim.fn.search('(\\zs𝑥')
  seen.hover = ask('hover').contents.value
  seen.definition = vim.fn.fnamemodify(vim.uri_to_fname(ask('definition')[1].uri), ':t')
  vim.lsp.util.apply_workspace_edit(ask('rename', { newName = 'z' }), 'utf-16')
  local options = { tabSize = 2, insertSpaces = true }
  vim.lsp.util.apply_text_edits(ask('formatting', { options = options }), vim.fn.bufnr(), 'utf-16')
  seen.main = text()

  vim.cmd('edit lib.m')
  seen.lib = text()
  seen.servers = #vim.lsp.get_active_clients()
  vim.cmd('set filetype=matlab')
  seen.attached_as_matlab = #vim.tbl_keys(vim.lsp.buf_get_clients(0))
end

local succeeded, failure = xpcall(session, debug.traceback)
vim.fn.writefile({ vim.fn.json_encode(succeeded and seen or failure) }, 'seen.json')
vim.cmd('qall!')

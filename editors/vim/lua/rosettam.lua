-- Gives Neovim's own client one `mc --lsp` for each repository.
local M = {}

local clients = {} -- their ids, by root

local function client_for(root)
  local running = clients[root] and vim.lsp.get_client_by_id(clients[root])
  if not running then
    local start = vim.lsp.start or vim.lsp.start_client -- the first is new in Neovim 0.8
    clients[root] = start({
      name = 'rosettam',
      cmd = vim.fn['rosettam#ServerCommand'](),
      root_dir = root ~= '' and root or nil,
    })
  end
  return clients[root]
end

function M.attach()
  local buffer = vim.api.nvim_get_current_buf()
  local client = client_for(vim.fn['rosettam#Root'](buffer))
  if not client then
    return
  end
  vim.b.rosettam_client = client
  vim.lsp.buf_attach_client(buffer, client)
  vim.bo.omnifunc = 'v:lua.vim.lsp.omnifunc'
  vim.bo.tagfunc = 'v:lua.vim.lsp.tagfunc'
  if type(vim.lsp.inlay_hint) == 'table' then -- from Neovim 0.10
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
end

function M.detach()
  local client = vim.b.rosettam_client
  if client and vim.lsp.buf_is_attached(0, client) then
    vim.lsp.buf_detach_client(vim.api.nvim_get_current_buf(), client)
  end
end

return M

-- At the level "debug", Neovim writes every message to its LSP log. A link to the web page must not get there.
local M = {}

-- A terminal may show a link as a QR code, or wrapped beyond recognition.
local MAY_HOLD_A_LINK = { ['web/link'] = true, ['terminal/commandFinished'] = true, ['terminal/read'] = true }

local pauses = 0
--- The level to go back to.
---@type integer
local wanted

--- Keeps messages out of the log, if this one or its answer may hold a link.
---@param method string
---@param params table
---@return fun() log_again
function M.pause_for(method, params)
  local logs = pauses > 0 or vim.lsp.log.get_level() < vim.log.levels.INFO
  if not logs or not (MAY_HOLD_A_LINK[method] or vim.json.encode(params):find('agentls_link_', 1, true)) then
    return function() end
  end
  if pauses == 0 then
    wanted = vim.lsp.log.get_level()
    vim.lsp.log.set_level(vim.log.levels.INFO)
  end
  pauses = pauses + 1
  return function()
    pauses = pauses - 1
    if pauses == 0 then
      vim.lsp.log.set_level(wanted)
    end
  end
end

return M

local M = {}

--- Sets the options. The plugin works without this call.
---@param options? agentls.Options
function M.setup(options)
  local config = require('agentls.config')
  config.set(options or {})
  if config.options.autostart then
    vim.schedule(function()
      require('agentls.connection').start()
    end)
  end
end

--- Describes the tab page's session for a status line, or gives '' when there is none.
---@return string
function M.status()
  local chat = package.loaded['agentls.pane'] and require('agentls.pane').peek()
  return chat and require('agentls.bars').summary(chat) or ''
end

return M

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

--- Describes the tab page's session for a status line, and counts what waits elsewhere. It may be ''.
---@return string
function M.status()
  local chat = package.loaded['agentls.pane'] and require('agentls.pane').peek()
  local watch = package.loaded['agentls.tasks.watch']
  local parts = { chat and require('agentls.bars').summary(chat) or nil }
  parts[#parts + 1] = watch and watch.elsewhere(chat and chat.id)
  return table.concat(parts, ' · ')
end

return M

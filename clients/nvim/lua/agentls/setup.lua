-- Draws the server's dialogs that settle a session's warnings.
local pick = require('agentls.pick')

local M = {}

---@param chat agentls.Chat
---@param reason agentls.Reason
function M.show(chat, reason)
  ---@param dialog agentls.Dialog
  chat:call('setup/dialog', { reason = reason }, function(dialog)
    local entries = vim.list_extend(dialog.options, { dialog.decline and { label = dialog.decline } })
    pick(dialog.title .. ' · ' .. dialog.text, entries, function(option)
      local key
      if option.needsKey then
        key = vim.trim(vim.fn.inputsecret(('%s · %s: '):format(option.label, dialog.keyPrompt)))
      end
      if option.id and key ~= '' then
        chat:call('setup/choose', { optionId = option.id, key = key })
      end
    end)
  end)
end

return M

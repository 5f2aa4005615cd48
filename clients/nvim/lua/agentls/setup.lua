-- Draws the server's dialogs that settle a session's warnings.
local notify = require('agentls.notify')
local pick = require('agentls.pick')

local M = {}

--- Sends a choice. A key that no keyring takes goes into a private file, if the person agrees.
---@param chat agentls.Chat
---@param choice { optionId: string, key?: string, inFile?: boolean }
---@param done? string
local function choose(chat, choice, done)
  chat:request('setup/choose', choice, function(_, failure)
    if failure and failure.reason == 'noKeyring' then
      local agree = { label = failure.remedy }
      pick(failure.message, { agree, { label = 'Cancel' } }, function(answer)
        if answer == agree then
          choose(chat, { optionId = choice.optionId, key = choice.key, inFile = true }, done)
        end
      end)
    elseif failure then
      notify.failure(failure)
    elseif done then
      notify.info(done)
    end
  end)
end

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
        choose(chat, { optionId = option.id, key = key }, dialog.done)
      end
    end)
  end)
end

return M

-- The answers to a session's warnings: a first model, and trust in a folder's settings.
local pick = require('agentls.pick')

local M = {}

---@param chat agentls.Chat
function M.choose_model(chat)
  chat:call('setup/options', {}, function(result)
    pick('Model or agent', result.options, function(option)
      local key
      if option.needsKey then
        key = vim.trim(vim.fn.inputsecret(('API key for %s: '):format(option.label)))
      end
      if key ~= '' then
        chat:call('setup/choose', { optionId = option.id, key = key })
      end
    end)
  end)
end

---@param chat agentls.Chat
local function trust(chat)
  chat:call('folder/trust', { cwd = chat.state.session.cwd })
end

---@type table<agentls.Reason, { label: string, run: fun(chat: agentls.Chat) }?>
M.remedies = {
  noModel = { label = 'Choose a model or an agent', run = M.choose_model },
  untrusted = { label = 'Trust these settings', run = trust },
}

return M

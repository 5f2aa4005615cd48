-- Sends prompts and slash commands, and does what their outcomes ask for.
local context = require('agentls.context')
local notify = require('agentls.notify')
local pane = require('agentls.pane')
local pick = require('agentls.pick')

local M = {}

---@param chat agentls.Chat
---@param command string Ends with a space.
local function pick_argument(chat, command)
  chat:call('chat/complete', { text = command }, function(completions)
    if #completions.choices == 0 then
      return notify.info(command .. 'has nothing to choose from')
    end
    pick(vim.trim(command), completions.choices, function(choice)
      M.send(chat, command .. choice.text, {})
    end)
  end)
end

--- Does what a command's answer asks for, and returns the chat in which the person goes on.
---@param chat agentls.Chat
---@param sent agentls.Sent
---@param tab integer
---@return agentls.Chat
local function follow(chat, sent, tab)
  if sent.switchTo and vim.api.nvim_tabpage_is_valid(tab) then
    return pane.switch({ cwd = chat.state.session.cwd, id = sent.switchTo }, tab)
  elseif sent.pick then
    pick_argument(chat, sent.pick)
  end
  return chat
end

--- What waits for the answer to a chat's command, which may name another session.
---@type table<agentls.Chat, fun(chat: agentls.Chat)[]?>
local held = {}

--- Has post send a text, as soon as it is known to which chat. Its done returns the chat that is shown then.
---@param chat agentls.Chat
---@param text string
---@param tab integer
---@param post fun(chat: agentls.Chat, done: fun(sent: agentls.Sent?): agentls.Chat)
local function in_order(chat, text, tab, post)
  if held[chat] then
    return table.insert(held[chat], function(shown)
      in_order(shown, text, tab, post)
    end)
  end
  local waiting = vim.startswith(text, '/') and {} or nil
  held[chat] = waiting
  post(chat, function(sent)
    if not waiting then
      return follow(chat, sent or {}, tab) -- A command can follow the prompt that /undo handed back.
    end
    held[chat] = nil
    local shown = follow(chat, sent or {}, tab)
    for _, resume in ipairs(waiting) do
      resume(shown)
    end
    return shown
  end)
end

--- Returns the active file, if a text is a prompt and the file is news.
---@param chat agentls.Chat
---@param text string
---@return agentls.Attachment[]
function M.context(chat, text)
  return { not text:find('^[/!?]') and context.active_file(chat) or nil }
end

---@param chat agentls.Chat
---@param attachments agentls.Attachment[]
local function note_files(chat, attachments)
  for _, attachment in ipairs(attachments) do
    chat.known_file = attachment.kind == 'file' and attachment.path or chat.known_file
  end
end

--- Sends text past the draft, which stays. If that fails, a prompt lands in the composer.
---@param chat agentls.Chat
---@param text string
---@param attachments agentls.Attachment[]
function M.send(chat, text, attachments)
  in_order(chat, text, vim.api.nvim_get_current_tabpage(), function(target, done)
    target:send({ text = text, attachments = attachments, force = true }, function(sent, failure)
      if not failure then
        note_files(target, attachments)
      else
        notify.failure(failure)
        if target:usable() and not vim.startswith(text, '/') then
          target.composer:restore({ text }, attachments)
        end
      end
      done(sent)
    end)
  end)
end

--- Sends what the composer holds.
---@param chat agentls.Chat
---@param delivery agentls.Delivery
function M.submit(chat, delivery)
  if chat.composer:empty() then
    return
  end
  local text, attachments = chat.composer:take()
  in_order(chat, text, vim.api.nvim_get_current_tabpage(), function(target, done)
    local composer, active = target.composer, M.context(target, text)
    composer:submit({ text = text, attachments = attachments, delivery = delivery }, active, function(sent)
      if sent then
        note_files(target, vim.list_extend(vim.list_slice(attachments), active))
      end
      if sent and sent.switchTo and target:usable() and not composer:empty() then
        -- What was typed since is meant for the other session.
        local typed, added = composer:take()
        done(sent).composer:restore({ typed }, added)
      else
        done(sent)
      end
    end)
  end)
end

return M

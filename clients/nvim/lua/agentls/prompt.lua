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

--- Returns what handles the outcome of something that is sent from the current tab page.
---@param chat agentls.Chat
---@return fun(sent: agentls.Sent)
local function outcome(chat)
  local tab = vim.api.nvim_get_current_tabpage()
  return function(sent)
    if sent.switchTo and vim.api.nvim_tabpage_is_valid(tab) then
      pane.switch({ cwd = chat.state.session.cwd, id = sent.switchTo }, tab)
    elseif sent.pick then
      pick_argument(chat, sent.pick)
    end
  end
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
  local follow_up = outcome(chat)
  chat:send({ text = text, attachments = attachments, force = true }, function(sent, failure)
    if not failure then
      note_files(chat, attachments)
      return follow_up(sent)
    end
    notify.failure(failure)
    if chat:usable() and not vim.startswith(text, '/') then
      chat.composer:restore({ text }, attachments)
    end
  end)
end

--- Sends what the composer holds.
---@param chat agentls.Chat
---@param delivery agentls.Delivery
function M.submit(chat, delivery)
  local composer = chat.composer
  if not composer:text():find('%S') and #composer.attachments == 0 then
    return
  end
  local active, follow_up = M.context(chat, composer:text()), outcome(chat)
  local all = vim.list_extend(vim.list_slice(composer.attachments), active)
  composer:submit(delivery, active, function(sent)
    note_files(chat, all)
    follow_up(sent)
  end)
end

return M

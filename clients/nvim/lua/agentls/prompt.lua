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

--- Shows the view that a command asks for. If the person has typed on meanwhile, no view gets their keys.
---@param chat agentls.Chat
---@param view agentls.View
local function show_view(chat, view)
  local at_empty_prompt = vim.api.nvim_get_current_buf() == chat.composer.buf and chat.composer:empty()
  local typing = vim.fn.mode() ~= 'n' and not at_empty_prompt
  if view.kind == 'changes' and typing then
    return notify.info('the changes were not opened, since you are typing')
  elseif view.kind == 'changes' then
    return require('agentls.changes').show(chat, view.scope)
  elseif view.kind == 'web' and typing then
    return notify.info('no link was made, since you are typing')
  elseif view.kind == 'web' then
    return require('agentls.web').show()
  end
  local board = view.kind == 'tasks' and require('agentls.tasks').open()
    or view.kind == 'attempts' and require('agentls.tasks.attempts').open(chat)
  if board and not typing then
    board:focus()
  end
end

--- Returns the active file, if a text is a prompt and the agent has not been given that file.
---@param chat agentls.Chat
---@param text string
---@return agentls.Attachment[]
function M.context(chat, text)
  return { not text:find('^[/!?]') and context.active_file(chat) or nil }
end

--- Submits a prompt, and does what its answer asks for.
---@param chat agentls.Chat
---@param prompt agentls.Prompt
---@param tab integer
local function submit(chat, prompt, tab)
  local composer = chat.composer

  --- Shows another session, which gets what was typed since the command.
  ---@param id string
  local function switch(id)
    local waiting = composer.publisher:hand_over()
    local typed, added
    if not prompt.force and chat:usable() and not composer:empty() then
      typed, added = composer:take()
    end
    local shown = pane.switch({ cwd = chat.state.session.cwd, id = id }, tab)
    for _, later in ipairs(waiting) do
      submit(shown, later, tab)
    end
    if typed then
      shown.composer:restore({ typed }, added)
    end
  end

  prompt.context = prompt.force and {} or M.context(chat, prompt.text)
  function prompt.done(sent)
    for _, attachment in ipairs(vim.list_extend(vim.list_slice(prompt.attachments), prompt.context)) do
      chat.known_file = attachment.kind == 'file' and attachment.path or chat.known_file
    end
    if sent.switchTo then
      composer.publisher:release()
    end
    if sent.switchTo and vim.api.nvim_tabpage_is_valid(tab) then
      switch(sent.switchTo)
    elseif sent.pick then
      pick_argument(chat, sent.pick)
    elseif sent.view and chat:usable() then
      show_view(chat, sent.view)
    end
  end
  composer:submit(prompt)
end

--- Sends text past the draft, which stays. If that fails, a prompt lands in the composer.
---@param chat agentls.Chat
---@param text string
---@param attachments agentls.Attachment[]
function M.send(chat, text, attachments)
  submit(chat, { text = text, attachments = attachments, force = true }, vim.api.nvim_get_current_tabpage())
end

--- Sends what the composer holds.
---@param chat agentls.Chat
---@param delivery agentls.Delivery
function M.submit(chat, delivery)
  if not chat.composer:empty() then
    local text, attachments = chat.composer:take()
    submit(chat, { text = text, attachments = attachments, delivery = delivery }, vim.api.nvim_get_current_tabpage())
  end
end

return M

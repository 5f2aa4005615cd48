local Publisher = require('agentls.publisher')
local api = vim.api
local config = require('agentls.config')
local history = require('agentls.history')
local notify = require('agentls.notify')
local scratch = require('agentls.scratch')

-- The time between one draft's answer and the next request.
local PAUSE_MS = 50

local namespace = api.nvim_create_namespace('agentls.composer')
local draft_counter = { seq = 0 }

--- The buffer in which a prompt is written, kept in step with the session's draft.
---@class agentls.Composer
---@field buf integer
---@field attachments agentls.Attachment[] Replaced, and never changed in place.
---@field walk? agentls.Walk
---@field private chat agentls.Chat
---@field publisher agentls.Publisher
---@field private pause? table Stands for the pause that is running.
local Composer = {}
Composer.__index = Composer

---@param chat agentls.Chat
---@param name string
---@return agentls.Composer
function Composer.new(chat, name)
  local buf = api.nvim_create_buf(false, true)
  scratch.name(buf, name)
  vim.bo[buf].modeline = false
  vim.bo[buf].textwidth = 0
  vim.bo[buf].completeopt = 'menuone,noselect'
  vim.bo[buf].filetype = 'agentlsprompt'
  local publisher = Publisher.new(draft_counter, 0)
  local self = setmetatable({ buf = buf, chat = chat, attachments = {}, publisher = publisher }, Composer)
  api.nvim_buf_attach(buf, false, {
    on_lines = vim.schedule_wrap(function()
      if api.nvim_buf_is_loaded(buf) then
        self:changed()
      end
    end),
  })
  api.nvim_create_autocmd({ 'BufLeave', 'FocusLost' }, {
    buffer = buf,
    callback = function()
      self:flush()
    end,
  })
  self:decorate()
  return self
end

---@return string
function Composer:text()
  return table.concat(api.nvim_buf_get_lines(self.buf, 0, -1, true), '\n')
end

--- Returns the text, after any that a walk through the history has put aside.
---@return string
function Composer:draft()
  return history.draft(self.walk, self:text())
end

---@return boolean
function Composer:empty()
  return not self:text():find('%S') and #self.attachments == 0
end

--- Returns the caret's offset in bytes.
---@return integer
function Composer:cursor()
  local win = vim.fn.bufwinid(self.buf)
  if win < 0 then
    return #self:text()
  end
  local row, column = unpack(api.nvim_win_get_cursor(win))
  local line = api.nvim_buf_get_lines(self.buf, row - 1, row, true)[1]
  -- Leaving Insert mode at the end of a line steps back onto its last character.
  local inserting = win == api.nvim_get_current_win() and vim.fn.mode() == 'i'
  if not inserting and column < #line and column + vim.str_utf_end(line, column + 1) + 1 == #line then
    column = #line
  end
  return api.nvim_buf_get_offset(self.buf, row - 1) + column
end

--- Puts a window's cursor where the draft has its caret.
---@param win integer
---@param offset? integer
function Composer:place_cursor(win, offset)
  local before = vim.split(self:text():sub(1, offset or self.publisher.shown.cursor), '\n', { plain = true })
  api.nvim_win_set_cursor(win, { #before, #before[#before] })
end

---@param text string
---@param cursor? integer The end, by default.
function Composer:set_text(text, cursor)
  if text ~= self:text() then
    api.nvim_buf_set_lines(self.buf, 0, -1, true, vim.split(text, '\n', { plain = true }))
  end
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    self:place_cursor(win, cursor or #text)
  end
end

---@param attachments agentls.Attachment[]
function Composer:set_attachments(attachments)
  self.attachments = attachments
  self:changed()
  vim.cmd('redrawstatus!')
end

--- Puts prompts that were not sent ahead of what has been typed since.
---@param prompts string[]
---@param attachments agentls.Attachment[]?
function Composer:restore(prompts, attachments)
  local parts = vim.list_extend(vim.list_slice(prompts), { self:text() ~= '' and self:text() or nil })
  self:set_text(table.concat(parts, '\n\n'))
  self:set_attachments(vim.list_extend(vim.list_slice(attachments or {}), self.attachments))
end

--- Fits the current window to its text, at the cost of the transcript above it and of no other window.
local function fit_window()
  local most = math.max(math.floor(vim.o.lines / 4), 3)
  local rows = api.nvim_win_text_height(0, { end_row = math.min(api.nvim_buf_line_count(0), most) - 1 }).all
  local growth = math.min(math.max(rows, 2), most) - vim.fn.winheight(0)
  if vim.w.agentls_pane and growth ~= 0 then
    vim.fn.win_move_statusline(vim.fn.winnr('k'), -growth)
    vim.fn.winrestview({ topline = 1, skipcol = 0 })
  end
end

--- Shows a hint while there is no text, and fits the windows to the text.
function Composer:decorate()
  api.nvim_buf_clear_namespace(self.buf, namespace, 0, -1)
  if self:text() == '' then
    local hint = config.hints('send') .. ' · / commands · @ files · ! shell'
    local width = vim.fn.winwidth(vim.fn.bufwinid(self.buf))
    hint = width > vim.fn.strwidth(hint) and hint or config.hints('send') .. ' · / commands'
    api.nvim_buf_set_extmark(
      self.buf,
      namespace,
      0,
      0,
      { virt_text = { { hint, 'agentlsMuted' } }, virt_text_pos = 'overlay' }
    )
  end
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    api.nvim_win_call(win, fit_window)
  end
end

--- Hands the publisher what has been typed since it last looked.
---@private
function Composer:look()
  if not api.nvim_buf_is_loaded(self.buf) then
    return
  end
  local text = self:draft()
  local shown = self.publisher.shown
  if text ~= shown.text or not vim.deep_equal(self.attachments, shown.attachments) then
    self.publisher:edit(text, self:cursor() + #text - #self:text(), self.attachments)
  end
end

---@package
function Composer:changed()
  self:look()
  self:publish()
  self:decorate()
end

---@private
function Composer:publish()
  for prompt in self.publisher.next_prompt, self.publisher do
    self:send(prompt)
  end
  local params = self.chat.attached and self.publisher:next_draft()
  if not params then
    return
  end
  self.pause = nil
  self.chat:request('draft/update', params, function(result, failure)
    if failure then
      self.publisher:failed()
    else
      self.publisher:acknowledged(result.version)
      self:start_pause()
      self:catch_up()
    end
    self:publish()
  end)
end

---@private
function Composer:start_pause()
  local pause = {}
  self.pause = pause
  vim.defer_fn(function()
    if self.pause == pause then
      self.publisher:pause_over()
      self:publish()
    end
  end, PAUSE_MS)
end

--- Publishes without the usual pause.
function Composer:flush()
  self:look()
  self.publisher:flush()
  self:publish()
end

--- Takes a draft or a snapshot change, and shows its draft unless that would overwrite typing.
---@param change agentls.Change
function Composer:receive(change)
  self:look()
  local draft = change.draft or change.snapshot.draft
  if change.snapshot and self.publisher:resync(draft) or change.draft and self.publisher:receive(draft, change.own) then
    self:show_shared()
  end
  self:publish()
end

--- Takes a snapshot whose draft has text that was handed back. The client that typed last makes the draft.
---@param draft agentls.Draft
---@param returned agentls.Returned
function Composer:take_back(draft, returned)
  self:look()
  if returned.noted or self.publisher.wrote then
    self.publisher:overrule(draft)
    self:restore(returned.prompts, returned.attachments)
  else
    self.publisher:adopt(draft)
    self:show_shared()
  end
end

--- Shows a draft that had to wait for an answer.
---@private
function Composer:catch_up()
  self:look()
  if api.nvim_buf_is_loaded(self.buf) and self.publisher:catch_up() then
    self:show_shared()
  end
end

---@private
function Composer:show_shared()
  local draft = self.publisher.shown
  self.attachments = draft.attachments
  self.walk = nil
  self:set_text(draft.text, draft.cursor)
  vim.cmd('redrawstatus!')
end

--- Returns what the buffer held, and leaves it only the text that the history had put aside.
---@return string text
---@return agentls.Attachment[] attachments
function Composer:take()
  local text, attachments = self:text(), self.attachments
  self:set_text(history.aside(self.walk, text) or '')
  self.walk = nil
  self.attachments = {} -- set_attachments() would publish an empty draft ahead of the prompt.
  vim.cmd('redrawstatus!')
  return text, attachments
end

--- Sends a prompt, as soon as no slash command is unanswered.
---@param prompt agentls.Prompt
function Composer:submit(prompt)
  self.publisher:submit(prompt)
  self:publish()
end

--- If the prompt fails it lands in the buffer, unless it is a command that was not typed there.
---@private
---@param prompt agentls.Prompt
function Composer:send(prompt)
  local params = {
    text = prompt.text,
    attachments = vim.list_extend(vim.list_slice(prompt.context), prompt.attachments),
    delivery = prompt.delivery,
    force = prompt.force,
    draftSeq = prompt.draftSeq,
    messageId = vim.text.hexencode(assert(vim.uv.random(16))),
  }
  self.chat.reviews:flush() -- A command such as /stop closes approvals.
  self.chat:request('chat/send', params, function(sent, failure)
    self:look()
    local back = self.publisher:answered(prompt, sent) ---@type agentls.Draft|agentls.Prompt|nil
    if failure then
      notify.failure(failure)
      back = not (prompt.force and vim.startswith(prompt.text, '/')) and prompt or nil
    end
    if back and api.nvim_buf_is_loaded(self.buf) then
      self:restore({ back.text ~= '' and back.text or nil }, back.attachments)
    end
    self:catch_up()
    if sent then
      prompt.done(sent)
    end
    self:publish()
  end)
  self.chat:follow()
end

return Composer

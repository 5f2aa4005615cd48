-- Keeps the keys that allow from answering a card that the person has not seen:
-- a key that is held down, or that was meant for a card which another client has just answered.
local notify = require('agentls.notify')

---@class agentls.WatchedCard
---@field key? string It changes with what allowing would do.
---@field armed? boolean

local M = {}

-- How long a card waits, with no press of such a key, before one counts. A held key repeats sooner.
local PAUSE_MS = 750

---@type table<agentls.Chat, agentls.WatchedCard?>
local watched = setmetatable({}, { __mode = 'k' })

---@param chat agentls.Chat
---@return string?
local function card_key(chat)
  local asked = chat.state.approvals[1]
  return asked and asked.id .. (vim.tbl_get(asked, 'review', 'amended', 'patch') or '')
end

--- Has the card wait anew.
---@param chat agentls.Chat
function M.pause(chat)
  local card = { key = card_key(chat) }
  watched[chat] = card
  if not card.key then
    return
  end
  vim.defer_fn(function()
    if watched[chat] == card and chat:usable() then
      card.armed = true
      chat:draw_frame()
    end
  end, PAUSE_MS)
end

--- Starts the pause if the card is another one. Call it before the card is drawn.
---@param chat agentls.Chat
function M.watch(chat)
  if card_key(chat) ~= (watched[chat] or {}).key then
    M.pause(chat)
  end
end

---@param chat agentls.Chat
---@return boolean
function M.armed(chat)
  return (watched[chat] or {}).armed == true
end

--- Reports whether the pane is open, but scrolled to above its card.
---@param chat agentls.Chat
---@return boolean
local function scrolled_away(chat)
  local win = vim.fn.bufwinid(chat.transcript.buf)
  if win < 0 or chat.transcript:follows(win) then
    return false
  end
  local block = chat.transcript:at(vim.fn.line('w$', win))
  return block ~= chat.transcript:at(vim.api.nvim_buf_line_count(chat.transcript.buf))
end

--- Reports whether a key may allow the card now. If not, it shows the card and says so.
---@param chat agentls.Chat
---@return boolean
function M.press(chat)
  if not chat.state.approvals[1] or M.armed(chat) and not scrolled_away(chat) then
    return true
  end
  M.pause(chat)
  chat:draw_frame()
  chat:follow()
  notify.info('this request is new; read it, then press the key again')
  return false
end

return M

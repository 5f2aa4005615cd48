-- The pane's window bars. Neovim evaluates them as it draws, with the window as the current one.
local Chat = require('agentls.chat')
local autofix = require('agentls.autofix')
local config = require('agentls.config')
local context = require('agentls.context')
local render = require('agentls.render')
local windows = require('agentls.windows')

local M = {}

---@param group string
---@param text string
---@return string
local function colour(group, text)
  return ('%%#agentls%s#%s%%*'):format(group, windows.literal(text))
end

---@return agentls.Chat?
local function shown()
  local buf = vim.api.nvim_get_current_buf()
  return vim.iter(Chat.all):find(function(chat)
    return chat.transcript.buf == buf or chat.composer.buf == buf
  end)
end

---@param chat agentls.Chat
---@return 'connecting'|'offline'|agentls.SessionStatus
local function status(chat)
  return chat.attached and chat.state.session.status or chat.attaching and 'connecting' or 'offline'
end

---@param session agentls.Session
---@return string
local function describe(session)
  local usage = session.usage or {}
  local parts = { session.agent ~= 'native' and session.agent:gsub('^custom:', '') or nil }
  parts[#parts + 1] = session.model:match('[^/]+$')
  parts[#parts + 1] = session.mode
  parts[#parts + 1] = session.noSandbox and 'no sandbox'
  if usage.contextTokens and usage.contextWindow then
    parts[#parts + 1] = ('%d%%'):format(100 * usage.contextTokens / usage.contextWindow)
  end
  parts[#parts + 1] = usage.cost and ('$%.2f'):format(usage.cost)
  return table.concat(parts, ' · ')
end

--- Returns plain text, for the person's own status line.
---@param chat agentls.Chat
---@return string
function M.summary(chat)
  if not chat.attached then
    return status(chat)
  end
  local failure = autofix.failure(chat)
  local text = render.one_line(status(chat) .. ' · ' .. describe(chat.state.session))
  return failure and ('%s · ✗ exit %d'):format(text, failure.exitCode) or text
end

---@return string
function M.title()
  local chat = shown()
  if not chat then
    return ''
  end
  local session = chat.state.session
  local title = windows.literal(session.title ~= '' and session.title or 'New session')
  local room = vim.api.nvim_win_get_width(0) - 2
  local details = chat.attached and describe(session) or ''
  return (' %%.%d(%s%%)%%= %s '):format(room, title, colour('Muted', details))
end

---@return string
function M.prompt()
  local chat = shown()
  if not chat then
    return ''
  end
  local parts = {}
  for _, attachment in ipairs(chat.composer.attachments) do
    parts[#parts + 1] = colour('Code', '+ ' .. render.attachment(attachment))
  end
  local active = context.active_file(chat)
  parts[#parts + 1] = active and colour('Muted', '+ ' .. render.attachment(active))
  local now = ({
    idle = '',
    running = colour('Active', '● working ') .. colour('Muted', config.hints('steer', 'stop')),
    waiting = colour('Question', '? waiting for you'),
  })[status(chat)] or colour('Error', status(chat))
  return (' %%<%s%%= %s '):format(table.concat(parts, ' '), now)
end

return M

-- The plugin's window bars. Neovim evaluates them as it draws, with the window as the current one.
local Chat = require('agentls.chat')
local autofix = require('agentls.autofix')
local config = require('agentls.config')
local context = require('agentls.context')
local notify = require('agentls.notify')
local render = require('agentls.render')
local watch = require('agentls.tasks.watch')
local windows = require('agentls.windows')

local M = {}

-- The columns that ports may take in the person's own status line.
local SUMMARY_PORTS_WIDTH = 36
local MIN_TITLE_WIDTH = 11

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
---@param brief? boolean Only who answers, and what it may do.
---@return string
local function describe(session, brief)
  local usage = not brief and session.usage or {}
  local parts = { session.agent ~= 'native' and session.agent:gsub('^custom:', '') or nil }
  parts[#parts + 1] = not brief and session.model:match('[^/]+$') or nil
  parts[#parts + 1] = session.mode
  parts[#parts + 1] = session.noSandbox and 'no sandbox'
  if usage.contextTokens and usage.contextWindow then
    parts[#parts + 1] = ('%d%%'):format(100 * usage.contextTokens / usage.contextWindow)
  end
  parts[#parts + 1] = usage.cost and ('$%.2f'):format(usage.cost)
  return table.concat(parts, ' · ')
end

---@param port agentls.Port
---@return string
local function port_label(port)
  return 'localhost:' .. port['local'] .. (port.inside ~= port['local'] and (' (%d inside)'):format(port.inside) or '')
end

--- Lists the first port and those that fit after it, and counts the rest.
---@param session agentls.Session
---@param room integer
---@param draw fun(port: agentls.Port): string
---@return string?
local function list_ports(session, room, draw)
  local ports = session.ports or {}
  local parts = {}
  for i, port in ipairs(ports) do
    room = room - #port_label(port) - 1
    if i > 1 and room < (i < #ports and #' +99' or 0) then
      parts[i] = '+' .. #ports - i + 1
      break
    end
    parts[i] = draw(port)
  end
  return #parts > 0 and table.concat(parts, ' ') or nil
end

---@param port agentls.Port
---@return string
local function port_link(port)
  return ("%%%d@v:lua.require'agentls.bars'.open_port@%s%%X"):format(port['local'], colour('Link', port_label(port)))
end

--- A click on a port calls this.
---@param port integer
function M.open_port(port)
  local _, fault = vim.ui.open('http://localhost:' .. port)
  if fault then
    notify.error(fault)
  end
end

--- Counts the comments that wait to be sent, and the findings that wait to be kept or dropped.
---@param chat agentls.Chat
---@return string?
local function count_comments(chat)
  local counts, parts = { comment = 0, finding = 0 }, {}
  for _, comment in ipairs(chat.state.comments or {}) do
    local noun = comment.proposed and 'finding' or 'comment'
    counts[noun] = counts[noun] + 1
  end
  for noun, count in vim.spairs(counts) do
    parts[#parts + 1] = count > 0 and ('%d %s%s'):format(count, noun, count > 1 and 's' or '') or nil
  end
  return #parts > 0 and table.concat(parts, ', ') or nil
end

--- A click on the count of what waits calls this.
function M.open_tasks()
  require('agentls.command').subcommands.tasks({})
end

--- Returns the part of a bar that counts what waits in other sessions, with a space after it.
---@param chat? agentls.Chat
---@return string
local function elsewhere(chat)
  local count = watch.elsewhere(chat and chat.id)
  return count and ("%%@v:lua.require'agentls.bars'.open_tasks@%s%%X "):format(colour('Question', count)) or ''
end

--- Returns the part of a bar that counts comments, with a space after it.
---@param chat? agentls.Chat
---@return string
local function comments(chat)
  local count = chat and count_comments(chat)
  return count and colour('Comment', count) .. ' ' or ''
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
  local ports = list_ports(chat.state.session, SUMMARY_PORTS_WIDTH, port_label)
  text = ports and text .. ' · ' .. ports or text
  text = table.concat({ text, count_comments(chat) }, ' · ')
  return failure and ('%s · ✗ exit %d'):format(text, failure.exitCode) or text
end

---@return string
function M.title()
  local chat = shown()
  if not chat then
    return ''
  end
  local session = chat.state.session
  local width = vim.api.nvim_win_get_width(0) - 4
  local brief = vim.fn.strwidth(describe(session)) + MIN_TITLE_WIDTH > width
  local details = chat.attached and describe(session, brief) or ''
  local room = math.max(width - vim.fn.strwidth(details), MIN_TITLE_WIDTH)
  local title = render.fit(session.title ~= '' and session.title or 'New session', room)
  return (' %s %%= %%<%s '):format(windows.literal(title), colour('Muted', details))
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
  local resumes = chat.state.session.resumesAt
  local doing = resumes and os.date('○ waiting until %a %H:%M ', math.floor(resumes / 1000)) or '● working '
  local counts = comments(chat) .. elsewhere(chat)
  local width = vim.api.nvim_win_get_width(0)
  local hints = config.hints('steer', 'stop')
  hints = vim.fn.strwidth(doing .. hints) + 2 <= width and hints or config.hints('stop')
  local now = ({
    idle = '',
    running = colour('Active', tostring(doing)) .. (counts == '' and colour('Muted', hints) or ''),
    waiting = colour('Question', '? waiting for you'),
  })[status(chat)] or colour('Error', status(chat))
  now = counts .. now
  local ports = list_ports(chat.state.session, width - vim.api.nvim_eval_statusline(now, {}).width - 3, port_link)
  return (' %s%%<%s%%= %s '):format(ports and ports .. ' ' or '', table.concat(parts, ' '), now)
end

--- Returns the end of a diff's bar.
---@return string
function M.diff()
  local chat = vim.t.agentls_session and Chat.find(vim.t.agentls_session)
  return comments(chat) .. elsewhere(chat)
end

---@return string
function M.board()
  local board = require('agentls.tasks.board').all[vim.api.nvim_get_current_buf()]
  local chat = require('agentls.pane').peek()
  return board
      and (' %%<%s%%= %s'):format(windows.literal(render.fit(board.source.bar(), vim.o.columns - 24)), elsewhere(chat))
    or ''
end

return M

-- What the server asks of Neovim's terminals. It has the person's consent already.
local Chat = require('agentls.chat')
local api = vim.api
local notify = require('agentls.notify')
local shell = require('agentls.shell')
local terminals = require('agentls.terminals')
local windows = require('agentls.windows')

local M = {}

local READ_LINES = 200

---@param params agentls.TerminalParams|agentls.TypeParams
---@return agentls.Hosted
local function named(params)
  return terminals.find(params.terminalId) or error('the terminal has been closed', 0)
end

---@param buf integer
local function go_to(buf)
  local win = vim.fn.bufwinid(buf) > 0 and vim.fn.bufwinid(buf) or vim.fn.win_findbuf(buf)[1]
  api.nvim_set_current_win(win or api.nvim_open_win(buf, false, { win = windows.editing() or -1, split = 'below' }))
  vim.cmd.startinsert()
end

---@param params agentls.TypeParams
function M.send(params)
  local terminal = named(params)
  local marks = terminal.marks
  -- The server hears of a start a moment late, and never from a shell without marks.
  if marks.running or not marks.integrated and #api.nvim_get_proc_children(terminal.pid) > 0 then
    error('a program is running in the terminal, so nothing was typed', 0)
  end
  api.nvim_chan_send(terminal.channel, (params.clear or '') .. params.text .. (params.run and '\r' or ''))
  local just_answered = vim.w.agentls_pane and vim.fn.mode() == 'n'
  if just_answered and (not params.run or vim.fn.bufwinid(terminal.buf) > 0) then
    go_to(terminal.buf)
  end
end

---@param params agentls.TerminalParams
---@return agentls.ScreenResult
function M.read(params)
  local terminal = named(params)
  local last = api.nvim_buf_call(terminal.buf, function()
    return vim.fn.prevnonblank(vim.fn.line('$'))
  end)
  return { text = terminal.marks:text(last - READ_LINES, last) }
end

---@param params agentls.TerminalParams
function M.focus(params)
  go_to(named(params).buf)
end

---@param params agentls.TerminalParams
function M.close(params)
  api.nvim_buf_delete(named(params).buf, { force = true })
end

---@param buf integer
---@param opening agentls.Opening
---@return integer win
local function place(buf, opening)
  if opening.placement == 'new_tab' then
    local origin = api.nvim_get_current_win()
    vim.cmd('$tab sbuffer ' .. buf)
    local win = api.nvim_get_current_win()
    vim.t.agentls_session = opening.sessionId
    api.nvim_set_current_win(origin)
    notify.info(('tab page %d: %s'):format(vim.fn.tabpagenr('$'), opening.title))
    return win
  end
  local near = terminals.find(opening.near)
  local beside = near and vim.fn.win_findbuf(near.buf)[1]
  if not beside or api.nvim_win_get_config(beside).relative ~= '' then
    beside = windows.editing() or -1
  end
  local side = ({ up = 'above', down = 'below', left = 'left', right = 'right' })[opening.direction]
  return api.nvim_open_win(buf, false, { win = beside, split = side })
end

--- Starts a program in a buffer, which goes when that ends well.
---@param buf integer
---@param argv string[]
---@param env string[]
---@param cwd string
local function start(buf, argv, env, cwd)
  local variables = vim.empty_dict()
  for _, entry in ipairs(env) do
    local name, value = entry:match('^([^=]*)=(.*)$')
    variables[name] = value
  end
  vim.b[buf].agentls_own = true
  vim.fn.jobstart(argv, {
    term = true,
    cwd = cwd,
    env = variables,
    on_exit = function(_, code)
      if code == 0 and api.nvim_buf_is_valid(buf) then
        api.nvim_buf_delete(buf, { force = true })
      end
    end,
  })
end

--- Opens a terminal, and leaves the cursor where it is.
---@param opening agentls.Opening|{ cwd: string, direction: agentls.Direction }
---@return integer buf
local function open(opening)
  local launch = opening.argv and { argv = opening.argv } or shell.launch()
  if vim.fn.executable(launch.argv[1]) == 0 then
    error(("cannot find `%s` on Neovim's PATH"):format(launch.argv[1]), 0)
  end
  local buf = api.nvim_create_buf(true, false)
  local cwd = assert(opening.cwd)
  local started, reason = pcall(function()
    api.nvim_win_call(place(buf, opening), function()
      start(buf, launch.argv, vim.list_extend(launch.env or {}, opening.env or {}), cwd)
      api.nvim_win_set_cursor(0, { api.nvim_buf_line_count(buf), 0 }) -- From where a window follows the output.
    end)
  end)
  if not started then
    api.nvim_buf_delete(buf, { force = true })
    error(reason, 0)
  end
  local chat = opening.sessionId and Chat.find(opening.sessionId)
  terminals.add(
    buf,
    { id = opening.terminalId, shell = launch.argv[1], cwd = cwd, busy = opening.argv ~= nil, chat = chat }
  )
  if opening.text then
    api.nvim_chan_send(vim.bo[buf].channel, opening.text .. '\r')
  end
  return buf
end

---@param opening agentls.Opening
function M.open(opening)
  open(opening)
end

--- Opens the person's shell below their file, and goes there.
function M.open_shell()
  local opened, result = pcall(open, { cwd = vim.fn.getcwd(), direction = 'down' })
  if not opened then
    return notify.error(tostring(result))
  end
  go_to(result)
end

return M

-- Neovim's own terminals, each reported to the server under its tab page's session.
local Chat = require('agentls.chat')
local Marks = require('agentls.marks')
local api = vim.api
local config = require('agentls.config')
local connection = require('agentls.connection')
local notify = require('agentls.notify')
local pane = require('agentls.pane')
local shell = require('agentls.shell')

---@class agentls.Hosted
---@field id string
---@field buf integer
---@field channel integer
---@field pid integer
---@field shell string
---@field busy boolean As the server has been told.
---@field marks agentls.Marks
---@field chat? agentls.Chat
---@field registered? [integer, string?] The client and the session that know it.

local M = {}

---@type table<integer, agentls.Hosted?>
M.by_buffer = {}

local group = api.nvim_create_augroup('agentls.terminals', {})

---@param id string?
---@return agentls.Hosted?
function M.find(id)
  return vim.iter(vim.tbl_values(M.by_buffer)):find(function(terminal)
    return terminal.id == id
  end)
end

--- Returns the chat of the tab page that shows a terminal, or else the one that it had.
---@param terminal agentls.Hosted
---@return agentls.Chat?
local function chat_of(terminal)
  local win = vim.fn.bufwinid(terminal.buf) > 0 and 0 or vim.fn.win_findbuf(terminal.buf)[1]
  local kept = vim.list_contains(Chat.all, terminal.chat) and terminal.chat
  return win and pane.peek(api.nvim_win_get_tabpage(win)) or kept or pane.peek()
end

--- Registers a terminal if its session or the connection is new.
---@param terminal agentls.Hosted
local function register(terminal)
  local chat = chat_of(terminal)
  local client = connection.client
  local binding = client and { client.id, chat and chat.attached and chat.id or nil }
  terminal.chat = chat
  if binding and not vim.deep_equal(binding, terminal.registered) then
    terminal.registered = binding
    connection.request('terminal/register', {
      terminalId = terminal.id,
      sessionId = binding[2],
      shell = terminal.shell,
      cwd = terminal.marks.cwd,
      pid = terminal.pid,
      busy = terminal.busy,
    }, function(_, failure)
      if failure and failure.reason ~= 'interrupted' then
        notify.failure(failure)
      end
    end)
  end
end

--- Tells of an event, unless there is no server. It waits for a session that is on its way.
---@param terminal agentls.Hosted
---@param method agentls.Notification
---@param params table
local function report(terminal, method, params)
  local function send()
    register(terminal)
    if method == 'terminal/commandStarted' or method == 'terminal/commandFinished' then
      terminal.busy = method == 'terminal/commandStarted'
    end
    connection.notify(method, vim.tbl_extend('error', params, { terminalId = terminal.id }))
  end
  local chat = chat_of(terminal)
  if chat and chat.attaching then
    chat:ready(send)
  else
    send()
  end
end

---@param terminal agentls.Hosted
local function watch(terminal)
  ---@param events vim.api.keyset.events|vim.api.keyset.events[]
  ---@param run fun(data: any)
  local function on(events, run)
    api.nvim_create_autocmd(events, {
      group = group,
      buffer = terminal.buf,
      callback = function(event)
        if M.by_buffer[terminal.buf] == terminal then
          run(event.data)
        end
      end,
    })
  end
  on('TermRequest', function(request)
    terminal.marks:take(request)
  end)
  on('BufEnter', function()
    report(terminal, 'terminal/focused', {})
  end)
  on({ 'TermClose', 'BufUnload' }, function()
    M.by_buffer[terminal.buf] = nil
    report(terminal, 'terminal/closed', {})
  end)
end

--- Hosts the terminal in a buffer.
---@param buf integer
---@param known { id: string?, shell: string, cwd: string, busy: boolean, chat: agentls.Chat? }
function M.add(buf, known)
  local channel = vim.bo[buf].channel
  local terminal = vim.tbl_extend('keep', { chat = known.chat }, {
    id = known.id or ('nvim-%d-%d'):format(vim.uv.os_getpid(), channel), -- Two Neovims may share a session.
    buf = buf,
    channel = channel,
    pid = vim.b[buf].terminal_job_pid,
    shell = known.shell,
    busy = known.busy,
  })
  terminal.marks = Marks.new(buf, known.cwd, function(method, params)
    if M.by_buffer[buf] == terminal then
      report(terminal, method, params)
    end
  end)
  M.by_buffer[buf] = terminal
  watch(terminal)
  register(terminal)
end

--- Hosts a terminal that the person or a plugin has opened. Only a shell starts the server.
---@param buf integer
function M.adopt(buf)
  local argv = vim.bo[buf].channel > 0 and api.nvim_get_chan_info(vim.bo[buf].channel).argv
  if not argv or vim.b[buf].agentls_own or vim.fn.executable(config.options.cmd[1]) == 0 then
    return
  end
  local name = shell.interactive(argv)
  local cwd = vim.fs.abspath(api.nvim_buf_get_name(buf):match('^term://(.-)//') or '.')
  M.add(buf, { shell = name or argv[1], cwd = cwd, busy = not name })
  if name then
    shell.integrate(vim.bo[buf].channel, name)
    vim.schedule(pane.chat)
  end
end

api.nvim_create_autocmd('User', {
  group = group,
  pattern = 'AgentlsSession',
  callback = function()
    for _, terminal in pairs(M.by_buffer) do
      register(terminal)
    end
    require('agentls.autofix').show()
  end,
})

return M

-- :Agentls and its completion.
local approval = require('agentls.approval')
local chord = require('agentls.chord')
local context = require('agentls.context')
local notify = require('agentls.notify')
local pane = require('agentls.pane')
local prompt = require('agentls.prompt')
local rewrite = require('agentls.rewrite')
local setup = require('agentls.setup')

---@class agentls.Invocation
---@field text? string All that follows the subcommand.
---@field words? string[] The same, split as file names are.
---@field range? [integer, integer]

local M = {}

-- How long a Tab on the command line waits for the server.
local COMPLETION_WAIT_MS = 2000

require('agentls.highlight').define()

---@type table<string, fun(call: agentls.Invocation)>
local subcommands = { toggle = pane.toggle }
M.subcommands = subcommands

--- Runs a function with the chat once its state is known.
---@param chat agentls.Chat
---@param run fun(chat: agentls.Chat)
local function attached(chat, run)
  chat:ready(function(failure)
    if failure then
      notify.failure(failure)
    elseif chat:usable() then
      run(chat)
    end
  end)
end

--- Waits for the session's draft, which would otherwise be displaced.
---@param chat agentls.Chat
---@param attachments agentls.Attachment[]
local function add_to_draft(chat, attachments)
  attached(chat, function()
    local fresh = vim.tbl_filter(function(new)
      return not vim.iter(chat.composer.attachments):any(function(old)
        return vim.deep_equal(old, new)
      end)
    end, attachments)
    chat.composer:set_attachments(vim.list_extend(vim.list_slice(chat.composer.attachments), fresh))
  end)
end

function subcommands.ask(call)
  local selection = call.range and { context.of_buffer(call.range) }
  if call.text then
    local chat = pane.show()
    prompt.send(chat, call.text, selection or prompt.context(chat, call.text))
  else
    add_to_draft(pane.focus(), selection or {})
  end
end

function subcommands.add(call)
  local attachments = { (call.range or not call.text) and context.of_buffer(call.range) or nil }
  for _, word in ipairs(call.words) do
    local path = vim.fs.abspath(word == '%' and vim.api.nvim_buf_get_name(0) or word)
    if vim.fn.filereadable(path) == 0 and vim.fn.bufloaded(path) == 0 then
      return notify.error(('%s is not a file that can be read'):format(word))
    end
    attachments[#attachments + 1] = { kind = 'file', path = path }
  end
  add_to_draft(pane.show(), attachments)
end

function subcommands.rewrite(call)
  rewrite.lines(pane.chat(), call.range or { vim.fn.line('.'), vim.fn.line('.') }, call.text)
end

function subcommands.new()
  pane.switch({ cwd = vim.fn.getcwd() })
  pane.focus()
end

---@param name string
---@param call agentls.Invocation
local function slash_command(name, call)
  prompt.send(pane.show(), vim.trim(('/%s %s'):format(name, call.text or '')), {})
end

for _, name in ipairs({ 'sessions', 'mode', 'retry', 'undo', 'redo', 'recover' }) do
  subcommands[name] = function(call)
    slash_command(name, call)
  end
end

function subcommands.model(call)
  attached(pane.show(), function(chat)
    local first_run = vim.iter(chat.state.session.warnings or {}):any(function(warning)
      return warning.reason == 'noModel'
    end)
    if first_run and not call.text then
      setup.show(chat, 'noModel')
    else
      slash_command('model', call)
    end
  end)
end

function subcommands.fix(call)
  prompt.send(pane.attend(), vim.trim('/fix ' .. (call.text or '')), {})
end

function subcommands.terminal()
  pane.chat()
  require('agentls.actions').open_shell()
end

function subcommands.changes(call)
  if call.text then
    slash_command('changes', call)
  else
    attached(pane.chat(), require('agentls.changes').show)
  end
end

function subcommands.tasks()
  require('agentls.tasks').open():focus()
end

function subcommands.attempts()
  require('agentls.tasks.attempts').open(pane.chat()):focus()
end

function subcommands.web(call)
  if call.text then
    slash_command('web', call)
  else
    require('agentls.web').show()
  end
end

function subcommands.comment(call)
  require('agentls.comments').add(call)
end

function subcommands.edit_comment()
  require('agentls.comments').edit()
end

for _, verb in ipairs({ 'keep', 'drop' }) do
  subcommands[verb] = function(call)
    require('agentls.comments').decide(verb, call)
  end
end

function subcommands.comments()
  attached(pane.chat(), require('agentls.comments').list)
end

function subcommands.send_comments(call)
  require('agentls.comments').send(pane.chat(), call.text)
end

function subcommands.stop()
  rewrite.cancel()
  local chat = pane.chat()
  chat.reviews:flush()
  chat:call('chat/cancel', {}, function(unsent)
    if #unsent.unsent > 0 and chat:usable() then
      chat.composer:restore(unsent.unsent, unsent.attachments)
    end
  end)
end

for name, act in pairs({
  allow = approval.allow,
  allow_edits = approval.allow_edits,
  insert = approval.insert,
  deny = approval.deny,
  answer = approval.choose,
  review = approval.review,
}) do
  subcommands[name] = function(call)
    attached(pane.chat(), function(chat)
      if not chat.state.approvals[1] then
        return notify.info('nothing waits for an answer')
      end
      act(chat, chat.state.approvals[1], call.text)
    end)
  end
end

--- Allows an approval by a key, unless the key came before the card was in view.
---@param name 'allow'|'allow_edits'
function M.allow_by_key(name)
  local chat = pane.chat()
  if not chat.attached then -- Its approvals have not been shown yet.
    return notify.info('the session is not open yet')
  elseif chord.press(chat) then
    subcommands[name]({})
  end
end

---@param command lsp.Command
function M.code_action(command)
  local chat = pane.show()
  -- The server takes the session that was attached last, so this one is attached again.
  chat.attached = false
  chat:call('workspace/executeCommand', { command = command.command, arguments = command.arguments })
end

---@return string[]
local function names()
  local all = vim.tbl_keys(subcommands)
  table.sort(all)
  return all
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name, text = call.args:match('^%s*(%S*)%s*(.*)$')
  local subcommand = subcommands[name ~= '' and name or call.range > 0 and 'ask' or 'toggle']
  if not subcommand then
    return notify.error(('there is no :Agentls %s; use %s'):format(name, table.concat(names(), ', ')))
  end
  subcommand({
    text = text ~= '' and text or nil,
    words = vim.list_slice(call.fargs, 2),
    range = call.range > 0 and { call.line1, call.line2 } or nil,
  })
end

---@param text string
---@return string[]
local function ask_server(text)
  local choices
  pane.chat():request('chat/complete', { text = text }, function(completions)
    choices = completions and completions.choices or {}
  end)
  vim.wait(COMPLETION_WAIT_MS, function()
    return choices ~= nil
  end, 5)
  return vim.tbl_map(function(choice)
    return choice.text
  end, choices or {})
end

---@param word string
---@param line string Up to the cursor.
---@return string[]
function M.complete(word, line)
  local name = line:match('Ag%a*%s+(%S+)%s')
  if not name then
    return vim.tbl_filter(function(candidate)
      return vim.startswith(candidate, word)
    end, names())
  elseif name == 'add' then
    return vim.tbl_map(function(path)
      return vim.fn.escape(path, ' ')
    end, vim.fn.getcompletion(word, 'file'))
  elseif name == 'keep' or name == 'drop' then
    return { 'all' }
  elseif name == 'web' then
    return { 'stop' }
  elseif name == 'send_comments' then
    return ask_server('/agent ' .. word)
  elseif vim.list_contains({ 'model', 'mode', 'sessions', 'recover', 'changes' }, name) then
    return ask_server(('/%s %s'):format(name, line:match('Ag%a*%s+%S+%s+(.*)')))
  end
  return name == 'ask' and word:find('^[@/]') and ask_server(word) or {}
end

return M

-- What the person does with comments: write, edit, keep, drop and send them.
local api = vim.api
local draw = require('agentls.comments.draw')
local input = require('agentls.comments.input')
local label = require('agentls.comments.label')
local lines = require('agentls.comments.lines')
local notify = require('agentls.notify')
local pane = require('agentls.pane')
local pick = require('agentls.pick')
local quickfix = require('agentls.comments.quickfix')
local render = require('agentls.render')
local windows = require('agentls.windows')

--- The text that the person has before them when they begin a comment.
---@class agentls.Commented
---@field chat agentls.Chat
---@field path string
---@field lines string[]
---@field buf? integer Set in the file's own buffer.
---@field before? agentls.Scope Set on a diff's left side.

local M = {}

--- Shows a session's comments as they are now.
---@param chat agentls.Chat
function M.changed(chat)
  draw.all()
  quickfix.follow(chat)
  vim.cmd('redrawstatus!')
end

---@return agentls.Commented?
local function commented()
  local buf = api.nvim_get_current_buf()
  local shown = api.nvim_buf_get_lines(buf, 0, -1, true)
  for view, scope in pairs(draw.views) do
    if vim.list_contains(view.bufs, buf) then
      local before = buf == view.bufs[1] and scope or nil
      local text = before and view:file().before or view:file().after
      return { chat = view.chat, path = view:file().diff.path, lines = lines.of(text), before = before }
    end
  end
  local name = api.nvim_buf_get_name(buf)
  return vim.bo.buftype == '' and name ~= '' and { chat = pane.chat(), path = name, lines = shown, buf = buf } or nil
end

--- The agent may change the file while the person reads or types, so the lines are looked up as they are now.
---@param subject agentls.Commented
---@param range [integer, integer]
---@param text string
---@param done agentls.Done
local function add(subject, range, text, done)
  local first, last = unpack(range)
  if not subject.before then
    local path = windows.resolve(subject.chat.state.session.cwd, subject.path)
    local loaded = subject.buf and api.nvim_buf_is_loaded(subject.buf)
    local now =
      lines.mapping(subject.lines, loaded and api.nvim_buf_get_lines(subject.buf, 0, -1, true) or lines.now(path))
    local same_start, same_end
    first, same_start = now(first)
    last, same_end = now(last)
    if not (same_start and same_end) then
      return done(nil, { reason = 'conflict', message = 'these lines have changed in the file' })
    end
  end
  local params = { path = subject.path, line = first, endLine = last, before = subject.before, text = text }
  subject.chat:request('comment/add', params, done)
end

---@param call agentls.Invocation
---@return [integer, integer]
local function range_of(call)
  return call.range or { vim.fn.line('.'), vim.fn.line('.') }
end

---@param call agentls.Invocation
function M.add(call)
  local subject, range = commented(), range_of(call)
  if not subject then
    return notify.error('a comment goes on lines of a file, or of :Agentls changes')
  end
  local where = range[1] == range[2] and 'line ' .. range[1] or ('lines %d-%d'):format(unpack(range))
  ---@type agentls.CommentInput
  local comment = {
    title = 'Comment on ' .. (subject.before and 'old ' or '') .. where,
    subject = '',
    save = function(text, done)
      add(subject, range, text, done)
    end,
  }
  if call.text then
    input.save(comment, call.text)
  else
    input.open(comment)
  end
end

--- Runs a function with each comment in a range, or with the one at the cursor. Of several there, it asks which.
---@param call agentls.Invocation
---@param what 'comment'|'finding'
---@param run fun(found: agentls.Found)
local function pointed(call, what, run)
  local first, last = unpack(range_of(call))
  local all = vim.tbl_filter(function(found)
    return what == 'comment' or found.comment.proposed
  end, quickfix.on_lines(first, last) or draw.on_lines(first, last))
  if #all == 0 then
    return notify.info(('there is no %s on this line'):format(what))
  elseif #all == 1 or call.range then
    return vim.iter(all):each(run)
  end
  local entries = vim.tbl_map(function(found)
    return { label = label.heading(found.comment), detail = render.fit(found.comment.text, 80), found = found }
  end, all)
  pick(('Which %s?'):format(what), entries, function(entry)
    run(entry.found)
  end)
end

function M.edit()
  pointed({}, 'comment', function(found)
    input.open({
      title = 'Edit the comment',
      subject = found.comment.id,
      text = found.comment.text,
      save = function(text, done)
        found.chat:request('comment/edit', { commentId = found.comment.id, text = text }, done)
      end,
    })
  end)
end

--- Keeps or drops what is pointed at or, with "all", every finding that is still open.
---@param verb 'keep'|'drop'
---@param call agentls.Invocation
function M.decide(verb, call)
  local method = verb == 'keep' and 'comment/keep' or 'comment/drop'
  if not call.text then
    return pointed(call, verb == 'keep' and 'finding' or 'comment', function(found)
      found.chat:call(method, { commentIds = { found.comment.id } })
    end)
  elseif call.text ~= 'all' then
    return notify.error((':Agentls %s takes only "all", for every finding'):format(verb))
  end
  local chat, ids = pane.chat(), {}
  for _, comment in ipairs(chat.state.comments or {}) do
    ids[#ids + 1] = comment.proposed and comment.id or nil
  end
  if #ids == 0 then
    return notify.info('no finding waits')
  end
  chat:call(method, { commentIds = ids })
end

---@param chat agentls.Chat
function M.list(chat)
  if #(chat.state.comments or {}) == 0 then
    return notify.info('this session has no comments')
  end
  quickfix.open(chat)
end

--- Sends the comments. That ends a review, so its view closes and the turn is shown.
---@param chat agentls.Chat
---@param agent? string
function M.send(chat, agent)
  ---@param sent agentls.Sent
  chat:call('comment/send', { agent = agent }, function(sent)
    for view in pairs(draw.views) do
      if view.chat == chat and view.tab == api.nvim_get_current_tabpage() then
        view:close()
      end
    end
    if pane.peek() ~= chat then
      return notify.info('sent the comments to ' .. chat.state.session.title)
    elseif sent.switchTo then
      pane.switch({ cwd = chat.state.session.cwd, id = sent.switchTo })
    end
    pane.show():follow()
  end)
end

---@param chat agentls.Chat
function M.send_to(chat)
  chat:call('chat/complete', { text = '/agent ' }, function(completions)
    pick('Send the comments to', completions.choices, function(choice)
      M.send(chat, choice.text)
    end)
  end)
end

return M

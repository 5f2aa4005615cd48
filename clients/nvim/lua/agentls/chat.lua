local Composer = require('agentls.composer')
local Reviews = require('agentls.reviews')
local Transcript = require('agentls.transcript')
local api = vim.api
local chord = require('agentls.chord')
local connection = require('agentls.connection')
local dock = require('agentls.dock')
local editor = require('agentls.editor')
local exit = require('agentls.exit')
local notify = require('agentls.notify')
local proposal = require('agentls.proposal')
local reducer = require('agentls.reducer')
local returned = require('agentls.returned')

-- The items of a snapshot, and the most that the server gives.
local PAGE = 200
local MAX_ITEMS = 5000

--- One session with its two buffers. It takes input at once, also while it is
--- still being attached, or attached again after the server has restarted.
---@class agentls.Chat
---@field id? string Absent until the session is known.
---@field state agentls.Snapshot
---@field attached boolean
---@field attaching boolean
---@field transcript agentls.Transcript
---@field composer agentls.Composer
---@field reviews agentls.Reviews
---@field known_file? string The active file that was last sent, or that the person removed.
---@field private synced? boolean The composer has seen the session's draft.
---@field private resume boolean
---@field private exact? boolean No new session may take the place of this one.
---@field private holds table<{ on_change: function? }, true?> One for each view that needs the chat.
---@field private waiting fun(failure: agentls.Fault?)[]
local Chat = {}
Chat.__index = Chat

---@type agentls.Chat[]
Chat.all = {}
local opened = 0

---@param event string
---@param data table
local function announce(event, data)
  api.nvim_exec_autocmds('User', { pattern = event, modeline = false, data = data })
end

--- The session with this id, or else the folder's latest, or a new one.
---@alias agentls.Target { cwd: string, id?: string, resume?: boolean, exact?: boolean }

---@param target agentls.Target
---@return agentls.Chat
function Chat.open(target)
  opened = opened + 1
  if opened == 1 then
    vim.schedule(exit.remind)
  end
  local self =
    setmetatable({ id = target.id, resume = target.resume, exact = target.exact, waiting = {}, holds = {} }, Chat)
  self.state = {
    session = { id = '', title = '', cwd = target.cwd, agent = '', model = '', mode = 'ask', status = 'idle' },
    draft = { text = '', cursor = 0, attachments = {}, version = 0 },
    items = {},
    approvals = {},
    hasMore = false,
    seq = 0,
  }
  self.transcript = Transcript.new(('agentls://%d/transcript'):format(opened))
  self.composer = Composer.new(self, ('agentls://%d/prompt'):format(opened))
  self.reviews = Reviews.new(self)
  table.insert(Chat.all, self)
  editor.add_workspace(target.cwd)
  self:draw()
  self:attach()
  return self
end

---@param id string
---@return agentls.Chat?
function Chat.find(id)
  return vim.iter(Chat.all):find(function(chat)
    return chat.id == id and chat:usable()
  end)
end

--- Reports whether both buffers are still there; the person may delete them.
---@return boolean
function Chat:usable()
  return api.nvim_buf_is_loaded(self.transcript.buf) and api.nvim_buf_is_loaded(self.composer.buf)
end

---@return boolean
function Chat:in_sight()
  return vim.fn.bufwinid(self.transcript.buf) > 0
end

function Chat:attach()
  if self.attached or self.attaching then
    return
  end
  self.attaching = true
  local params = {
    sessionId = self.id,
    latest = self.resume,
    used = true, -- An empty chat that is open elsewhere is not the last conversation.
    cwd = self.state.session.cwd,
    newIf = not self.exact and { 'sessionNotFound', 'sessionLocked' } or nil,
    limit = math.min(math.max(#self.state.items, PAGE), MAX_ITEMS),
  }
  connection.request('session/open', params, function(result, failure)
    self.attaching = false
    if failure and failure.reason == 'interrupted' then
      return self:attach()
    end
    local cause = result and result.cause
    if cause and (cause.reason == 'sessionLocked' or #self.state.items > 0) then -- An empty session is not kept.
      notify.error(cause.message)
    end
    self:settle(result and result.snapshot, failure)
  end)
end

---@private
---@param snapshot agentls.Snapshot
---@param failure agentls.Fault?
function Chat:settle(snapshot, failure)
  local waiting = self.waiting
  self.waiting = {}
  if not failure then
    self.id = snapshot.session.id
    editor.add_workspace(snapshot.session.cwd)
    self:update({ sessionId = self.id, seq = snapshot.seq, changes = { { type = 'snapshot', snapshot = snapshot } } })
    self.attached = true
  elseif #waiting == 0 then
    notify.failure(failure)
  end
  -- Prompts go ahead of the draft, which was typed after them.
  for _, continue in ipairs(waiting) do
    continue(failure)
  end
  self.composer:flush()
  if self.attached then
    self.reviews:flush()
  end
  self:announce_session()
end

--- Runs a function once the session is attached, or cannot be.
---@param continue fun(failure: agentls.Fault?)
function Chat:ready(continue)
  if self.attached then
    return continue()
  end
  table.insert(self.waiting, continue)
  self:attach()
end

--- Calls a method of the session. One with a messageId outlasts a restart of the server.
---@param method agentls.Method
---@param params table
---@param done agentls.Done
function Chat:request(method, params, done)
  self:ready(function(unattached)
    if unattached then
      return done(nil, unattached)
    end
    params.sessionId = self.id
    connection.request(method, params, function(result, failure)
      if failure and failure.reason == 'interrupted' and params.messageId then
        return self:request(method, params, done)
      end
      done(result, failure)
    end)
  end)
end

--- Like request(), but reports a failure itself.
---@param method agentls.Method
---@param params table
---@param done? fun(result: any)
function Chat:call(method, params, done)
  self:request(method, params, function(result, failure)
    if failure then
      notify.failure(failure)
    elseif done then
      done(result)
    end
  end)
end

--- Keeps the chat open for a view, also while no pane has it.
---@param on_change? function Runs when anything but streamed text has changed.
---@return function release
function Chat:hold(on_change)
  local hold = { on_change = on_change }
  self.holds[hold] = true
  return function()
    self.holds[hold] = nil
    vim.schedule(require('agentls.pane').sweep)
  end
end

---@return boolean
function Chat:is_held()
  return next(self.holds) ~= nil
end

--- Has the transcript's windows follow the stream again.
function Chat:follow()
  for _, win in ipairs(vim.fn.win_findbuf(self.transcript.buf)) do
    self.transcript:follow(win)
  end
end

---@private
function Chat:frame()
  self.transcript:frame(dock.head(self), dock.rows(self))
  for hold in pairs(self.holds) do
    if hold.on_change then
      vim.schedule(hold.on_change)
    end
  end
end

--- Draws all that the state holds.
function Chat:draw()
  self.transcript:edit(function()
    self.transcript:reset(self.state.items)
    self:frame()
  end)
end

--- Draws only the rows above and below the items.
function Chat:draw_frame()
  self.transcript:edit(function()
    self:frame()
  end)
end

---@private
---@param changes agentls.Change[]
function Chat:draw_changes(changes)
  local transcript = self.transcript
  local items = self.state.items
  local only_appends = true
  for _, change in ipairs(changes) do
    only_appends = only_appends and change.type == 'append'
    if change.type == 'remove' or change.type == 'snapshot' then
      return self:draw()
    end
  end
  transcript:edit(function()
    for _, change in ipairs(changes) do
      local id = change.type == 'append' and change.itemId or change.item and change.item.id
      local item = id and reducer.find(items, id)
      if item then
        transcript:update(item)
      end
    end
    if not only_appends then
      self:frame()
    end
  end)
end

function Chat:announce_session()
  vim.cmd('redrawstatus!')
  announce('AgentlsSession', { session = self.state.session })
end

---@private
---@param change agentls.Change A snapshot.
---@param items agentls.Item[] Those before it.
---@param closed agentls.SharedReview[]
function Chat:resync_composer(change, items, closed)
  local draft = change.snapshot.draft
  local back = returned.by_snapshot(change.snapshot, items, closed)
  if not self.synced and draft.text ~= '' and not self.composer:empty() then
    -- What was typed while the session opened goes after its draft.
    back = { prompts = { draft.text }, attachments = draft.attachments or {} }
  end
  self.synced = true
  if #back.prompts > 0 then
    self.composer:take_back(draft, back)
  else
    self.composer:receive(change)
  end
end

---@param update agentls.Update
function Chat:update(update)
  if not self:usable() then
    return
  end
  local state = self.state
  local session = state.session
  local asked = state.approvals[1]
  local items, comments = state.items, state.comments
  reducer.reduce(state, update)
  local closed = self.reviews:follow(update.changes)
  chord.watch(self)
  self:draw_changes(update.changes)
  for _, change in ipairs(update.changes) do
    if change.snapshot then
      self:resync_composer(change, items, closed)
      closed = {}
    elseif change.draft then
      self.composer:receive(change)
    elseif change.item and change.item.kind == 'tool' and not reducer.open(change.item) then
      vim.schedule(editor.reload)
      vim.schedule_wrap(proposal.call_ended)(change.item)
    end
  end
  local unheard = returned.unheard(closed)
  if #unheard > 0 then
    self.composer:restore(unheard)
  end
  if state.comments ~= comments then
    require('agentls.comments').changed(self)
  end
  if state.session ~= session and self.attached then
    self:announce_session()
  end
  if state.session.status == 'idle' and session.status ~= 'idle' then
    vim.schedule(editor.reload) -- Hooks, hosted agents and /worktree change files outside any tool call.
    announce('AgentlsIdle', { session = state.session })
  end
  if state.approvals[1] and state.approvals[1].id ~= (asked and asked.id) then
    announce('AgentlsApproval', { session = state.session, approval = state.approvals[1] })
  end
end

--- Leaves the session, whose turn goes on, and deletes the buffers.
function Chat:close()
  self.reviews:flush()
  self.composer:flush()
  Chat.all = vim.tbl_filter(function(chat)
    return chat ~= self
  end, Chat.all)
  for _, buf in ipairs({ self.transcript.buf, self.composer.buf }) do
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_delete(buf, { force = true })
    end
  end
  if self.state.comments then
    require('agentls.comments').changed(self)
  end
  if self.attached or self.attaching then
    self:ready(function(failure)
      if not failure and not Chat.find(self.id) then
        self:request('session/detach', {}, function() end)
      end
    end)
  end
end

---@param update agentls.Update
local function on_update(update)
  local chat = Chat.find(update.sessionId)
  if chat then
    chat:update(update)
  end
end

---@param retrying boolean
local function on_lost(retrying)
  for _, chat in ipairs(Chat.all) do
    chat.attached = false
    if retrying then
      chat:attach()
    end
  end
  vim.cmd('redrawstatus!')
end

connection.listener = { update = on_update, lost = on_lost }

-- By VimLeavePre, Neovim has begun to stop its LSP clients.
api.nvim_create_autocmd('ExitPre', {
  group = api.nvim_create_augroup('agentls.chat', {}),
  callback = function()
    exit.hand_over(Chat.all)
  end,
})

return Chat

--- A submitted text. One with force is not the composer's, and leaves the draft alone.
---@class agentls.Prompt
---@field text string
---@field attachments agentls.Attachment[]
---@field context? agentls.Attachment[] What goes along without being part of the draft.
---@field delivery? agentls.Delivery
---@field force? boolean
---@field draftSeq? integer
---@field done? fun(sent: agentls.Sent)

--- Decides when a prompt or a draft is sent, and whether a draft from elsewhere is shown. It has
--- no clock and does no I/O: after each event its driver asks next_prompt(), and then next_draft().
---@class agentls.Publisher
---@field shown agentls.Draft The composer's content, with the last version that it is known to include.
---@field wrote boolean What is shown was typed or submitted here.
---@field private theirs agentls.Draft The last draft that came from elsewhere.
---@field private counter { seq: integer } The last draftSeq, shared by a connection's publishers.
---@field private pending boolean What is shown has not been sent.
---@field private stalled boolean The last request failed, so only new input tries again.
---@field private in_flight boolean
---@field private pausing boolean
---@field private flushing boolean
---@field private shared? agentls.Attachment[] Those that the server is known to have.
---@field private holding boolean Set from a slash command until its answer, which may name another session.
---@field private waiting agentls.Prompt[] Not yet sent.
---@field private sending agentls.Prompt[] Sent, and not yet answered.
local Publisher = {}
Publisher.__index = Publisher

---@param version integer
---@return agentls.Draft
local function blank(version)
  return { text = '', cursor = 0, attachments = {}, version = version }
end

---@param counter { seq: integer }
---@param version integer
---@return agentls.Publisher
function Publisher.new(counter, version)
  local self = { counter = counter, shown = blank(version), theirs = blank(0), waiting = {}, sending = {} }
  return setmetatable(self, Publisher)
end

---@param text string
---@param cursor integer
---@param attachments agentls.Attachment[]
function Publisher:edit(text, cursor, attachments)
  self.shown = { text = text, cursor = cursor, attachments = attachments, version = self.shown.version }
  self.pending, self.stalled, self.wrote = true, false, true
end

--- Lets what is pending skip the pause.
function Publisher:flush()
  self.flushing, self.stalled = self.pending, false
end

--- Returns the params of the draft/update to send now, if there is one.
---@return table?
function Publisher:next_draft()
  if not self.pending or self.holding or self.stalled or self.in_flight or self.pausing and not self.flushing then
    return nil
  end
  self.pending, self.flushing, self.pausing, self.in_flight = false, false, false, true
  self.counter.seq = self.counter.seq + 1
  local shown = self.shown
  local keep = #shown.attachments > 0 and vim.deep_equal(shown.attachments, self.shared)
  self.shared = shown.attachments
  return {
    draftSeq = self.counter.seq,
    text = shown.text,
    cursor = shown.cursor,
    attachments = not keep and shown.attachments or nil,
    keepAttachments = keep or nil,
    baseVersion = shown.version,
  }
end

--- Starts the pause, which lasts until pause_over().
---@param version integer
function Publisher:acknowledged(version)
  self.in_flight, self.pausing = false, true
  self.shown.version = math.max(self.shown.version, version)
end

function Publisher:pause_over()
  self.pausing = false
end

function Publisher:failed()
  self.stalled = not self.pending
  self.in_flight, self.pending = false, true
  self.shared = nil
end

---@param prompt agentls.Prompt
function Publisher:submit(prompt)
  table.insert(self.waiting, prompt)
  if not prompt.force then
    self.shown = blank(self.shown.version)
    self.pending, self.flushing, self.wrote = false, false, true
  end
end

--- Returns the chat/send to send now, if there is one.
---@return agentls.Prompt?
function Publisher:next_prompt()
  if self.holding or #self.waiting == 0 then
    return nil
  end
  local prompt = table.remove(self.waiting, 1)
  table.insert(self.sending, prompt)
  self.holding = vim.startswith(prompt.text, '/')
  if not prompt.force then
    self.counter.seq = self.counter.seq + 1
    prompt.draftSeq = self.counter.seq
    self.shared = nil
  end
  return prompt
end

--- Returns the draft that the composer must put ahead of its text: one that a command such as
--- /stop has written, and that input since would overwrite. After a switchTo the hold goes on.
---@param prompt agentls.Prompt
---@param sent agentls.Sent? Absent after a failure.
---@return agentls.Draft?
function Publisher:answered(prompt, sent)
  self.sending = vim.tbl_filter(function(other)
    return other ~= prompt
  end, self.sending)
  local switches = sent ~= nil and sent.switchTo ~= nil
  if not vim.startswith(prompt.text, '/') and not switches then
    return nil
  end
  self.holding = switches
  if not sent or switches or self:settled() or self.theirs.version <= self.shown.version then
    return nil
  end
  self.shown.version = self.theirs.version
  return self.theirs
end

--- Ends the hold that a switchTo left.
function Publisher:release()
  self.holding = false
end

--- Gives up the prompts that wait, for the other session.
---@return agentls.Prompt[]
function Publisher:hand_over()
  local waiting = self.waiting
  self.waiting = {}
  return waiting
end

--- Returns the prompts that the server has not acknowledged, oldest first.
---@return agentls.Prompt[]
function Publisher:unsent()
  return vim.list_extend(vim.list_slice(self.sending), self.waiting)
end

---@param draft agentls.Draft
---@param own boolean?
---@return boolean replaces The composer is to show this draft.
function Publisher:receive(draft, own)
  if not own then
    self.theirs = draft
    self.shared = nil
    return self:catch_up()
  end
  if self.theirs.version > self.shown.version and #self.shown.attachments > 0 then
    self.pending = true -- Ours has overwritten theirs, and may have kept their attachments.
  end
  self.shown.version = math.max(self.shown.version, draft.version)
  return false
end

--- Reports whether the last draft from elsewhere replaces the composer now.
--- One that was written after ours can still overtake the answer to ours.
---@return boolean replaces
function Publisher:catch_up()
  if not self:settled() or self.theirs.version <= self.shown.version then
    return false
  end
  self.shown = vim.deepcopy(self.theirs)
  self.wrote = false
  return true
end

--- Receives a snapshot's draft. One that is older than the composer comes from
--- a server that crashed before it had saved, and gets the text again.
---@param draft agentls.Draft
---@return boolean replaces
function Publisher:resync(draft)
  self.stalled = false
  if draft.version < self.shown.version then
    self.shown.version = draft.version
    self.pending = true
  end
  return self:receive(draft, false)
end

--- Has the composer sent in place of a snapshot's draft. It claims not to have seen that,
--- so that the server keeps in the history whatever it displaces.
---@param draft agentls.Draft
function Publisher:overrule(draft)
  self.theirs = blank(0)
  self.shared = nil
  self.shown.version = draft.version - 1
  self.pending, self.stalled = true, false
end

--- Shows a snapshot's draft, whatever its version.
---@param draft agentls.Draft
function Publisher:adopt(draft)
  self.theirs, self.shown = draft, vim.deepcopy(draft)
  self.shared = nil
  self.pending = false
end

--- Reports whether the server has all that was typed in the composer.
---@return boolean
function Publisher:settled()
  local all_forced = vim.iter(self:unsent()):all(function(prompt)
    return prompt.force
  end)
  return not self.pending and not self.in_flight and all_forced
end

return Publisher

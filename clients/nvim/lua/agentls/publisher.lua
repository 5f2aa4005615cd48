--- Decides when a draft is sent, and whether one from elsewhere is shown. It has no
--- clock and does no I/O: after each event its driver asks next().
---@class agentls.Publisher
---@field shown agentls.Draft The composer's content, with the last version that it is known to include.
---@field wrote boolean What is shown was typed or submitted here.
---@field private theirs agentls.Draft The last draft that came from elsewhere.
---@field private counter { seq: integer } The last draftSeq, shared by a connection's publishers.
---@field private pending boolean What is shown has not been sent.
---@field private held boolean The last request failed, so only new input tries again.
---@field private in_flight boolean
---@field private pausing boolean
---@field private flushing boolean
---@field private submits integer Sent, and not yet answered.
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
  return setmetatable({ counter = counter, shown = blank(version), theirs = blank(0), submits = 0 }, Publisher)
end

---@param text string
---@param cursor integer
---@param attachments agentls.Attachment[]
function Publisher:edit(text, cursor, attachments)
  self.shown = { text = text, cursor = cursor, attachments = attachments, version = self.shown.version }
  self.pending, self.held, self.wrote = true, false, true
end

--- Lets what is pending skip the pause.
function Publisher:flush()
  self.flushing, self.held = self.pending, false
end

--- Returns the params of the draft/update to send now, if there is one.
---@return table?
function Publisher:next()
  if not self.pending or self.held or self.in_flight or self.pausing and not self.flushing then
    return nil
  end
  self.pending, self.flushing, self.pausing, self.in_flight = false, false, false, true
  self.counter.seq = self.counter.seq + 1
  local shown = self.shown
  return {
    draftSeq = self.counter.seq,
    text = shown.text,
    cursor = shown.cursor,
    attachments = shown.attachments,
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
  self.in_flight, self.held, self.pending = false, not self.pending, true
end

--- Empties the composer.
---@return integer draftSeq For chat/send.
function Publisher:submit()
  self.shown, self.pending, self.flushing = blank(self.shown.version), false, false
  self.wrote = true
  self.submits = self.submits + 1
  self.counter.seq = self.counter.seq + 1
  return self.counter.seq
end

function Publisher:submit_answered()
  self.submits = self.submits - 1
end

---@param draft agentls.Draft
---@param own boolean?
---@return boolean replaces The composer is to show this draft.
function Publisher:receive(draft, own)
  if own then
    self.shown.version = math.max(self.shown.version, draft.version)
    return false
  end
  self.theirs = draft
  return self:catch_up()
end

--- Reports whether the last draft from elsewhere replaces the composer now.
--- One that was written after ours can still overtake the answer to ours.
---@return boolean replaces
function Publisher:catch_up()
  if not self:settled() or self.theirs.version <= self.shown.version then
    return false
  end
  self.shown, self.wrote = vim.deepcopy(self.theirs), false
  return true
end

--- Is receive() for a snapshot's draft. One that is older than the composer comes from
--- a server that crashed before it had saved, and gets the text again.
---@param draft agentls.Draft
---@return boolean replaces
function Publisher:resync(draft)
  self.held = false
  if draft.version < self.shown.version then
    self.shown.version, self.pending = draft.version, true
  end
  return self:receive(draft, false)
end

--- Has the composer sent in place of a snapshot's draft. It claims not to have seen that,
--- so that the server keeps in the history whatever it displaces.
---@param draft agentls.Draft
function Publisher:overrule(draft)
  self.theirs, self.shown.version = draft, draft.version - 1
  self.pending, self.held = true, false
end

--- Shows a snapshot's draft, whatever its version.
---@param draft agentls.Draft
function Publisher:adopt(draft)
  self.theirs, self.shown, self.pending = draft, vim.deepcopy(draft), false
end

--- Reports whether the server has all that was typed.
---@return boolean
function Publisher:settled()
  return not self.pending and not self.in_flight and self.submits == 0
end

return Publisher

local notify = require('agentls.notify')
local reducer = require('agentls.reducer')

--- A window that shows a review.
---@class agentls.ReviewView
---@field look function Passes to the review what was typed since the last call.
---@field show function Runs whenever there may be something new to show.

--- Keeps what the person does to an open approval in step with its review in the server.
---@class agentls.SharedReview
---@field chat agentls.Chat
---@field id string The approval's.
---@field noted boolean The note was last changed in this client.
---@field outdated boolean The diff view must fetch its text again: ticks or another client changed it.
---@field views table<string, agentls.ReviewView>
---@field private stored agentls.Review As the server last told it.
---@field private ours agentls.ReviewChange What was changed here, until the server has all of it.
---@field private pending boolean The latest of ours has not been sent.
---@field private in_flight integer
local Review = {}
Review.__index = Review

---@param chat agentls.Chat
---@param asked agentls.Approval
---@return agentls.SharedReview
function Review.new(chat, asked)
  local self = { chat = chat, id = asked.id, stored = asked.review or {}, ours = {}, in_flight = 0, views = {} }
  return setmetatable(self, Review)
end

--- Returns the approval, unless it has closed.
---@return agentls.Approval?
function Review:approval()
  return (reducer.find(self.chat.state.approvals, self.id))
end

---@return string
function Review:note()
  return self.ours.note or self.stored.note or ''
end

--- Returns the note, unless the server has all of it.
---@return string?
function Review:unheard_note()
  local note = self:note()
  return note ~= '' and note ~= self.stored.note and note or nil
end

---@return integer[]
function Review:unticked()
  return self.ours.unticked or self.stored.unticked or {}
end

---@return agentls.Diff?
function Review:amended()
  return self.stored.amended
end

--- Reports whether the server has all that was changed here.
---@return boolean
function Review:settled()
  return next(self.ours) == nil
end

function Review:show()
  for _, view in pairs(self.views) do
    view.show()
  end
end

---@private
function Review:send()
  self.pending = false
  self.in_flight = self.in_flight + 1
  self.chat:request(
    'approval/review',
    vim.tbl_extend('error', self.ours, { approvalId = self.id }),
    function(_, failure)
      self.in_flight = self.in_flight - 1
      if not failure and not self.pending and self.in_flight == 0 then
        self.ours = {} -- The server's update comes before its answer, so stored is current.
        self:show()
      elseif failure and failure.reason ~= 'approvalClosed' and failure.reason ~= 'interrupted' then
        notify.failure(failure)
      end
      self:publish()
    end
  )
end

---@private
function Review:publish()
  if self.pending and self.in_flight == 0 and self:approval() then
    self:send()
  end
end

--- Sends without waiting for the request in flight, so that the next call finds the review complete.
function Review:flush()
  for _, view in pairs(self.views) do
    view.look()
  end
  if self.pending or self.in_flight == 0 and not self:settled() then
    self:send()
  end
end

---@param note string
function Review:set_note(note)
  if note ~= self:note() then
    self.ours.note = note
    self.pending, self.noted = true, true
    self:publish()
  end
end

---@param hunk integer Counts from 0.
function Review:toggle(hunk)
  local others = vim.tbl_filter(function(other)
    return other ~= hunk
  end, self:unticked())
  if #others == #self:unticked() then
    table.insert(others, hunk)
  end
  self:flush() -- One request cannot hold both a text and ticks.
  self.ours.content, self.ours.unticked = nil, others
  self.pending, self.outdated = true, true
  self:publish()
end

---@param content string The file's whole new text.
function Review:amend(content)
  self.ours.content, self.ours.unticked = content, nil
  self.pending = true
  self:publish()
end

---@param stored agentls.Review
---@param own? boolean
function Review:receive(stored, own)
  local was = self.stored
  self.stored = stored
  if own then
    return
  end
  if stored.note ~= was.note and not self.ours.note then
    self.noted = false
  end
  if not vim.deep_equal({ stored.amended, stored.unticked }, { was.amended, was.unticked }) then
    self.outdated = true
  end
  self:show()
end

return Review

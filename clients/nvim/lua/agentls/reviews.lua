local Review = require('agentls.review')
local reducer = require('agentls.reducer')
local returned = require('agentls.returned')

--- The reviews of a chat's open approvals, oldest first.
---@class agentls.Reviews
---@field private chat agentls.Chat
---@field private open agentls.SharedReview[]
local Reviews = {}
Reviews.__index = Reviews

---@param chat agentls.Chat
---@return agentls.Reviews
function Reviews.new(chat)
  return setmetatable({ chat = chat, open = {} }, Reviews)
end

---@param asked agentls.Approval
---@return agentls.SharedReview
function Reviews:of(asked)
  local review = reducer.find(self.open, asked.id)
  if not review then
    review = Review.new(self.chat, asked)
    table.insert(self.open, review)
  end
  return review
end

--- Must come before a call that closes an approval, so that the whole review counts.
function Reviews:flush()
  for _, review in ipairs(self.open) do
    review:flush()
  end
end

--- Returns the notes that have not wholly reached the server.
---@return string[]
function Reviews:unheard()
  return returned.unheard(self.open)
end

---@return boolean
function Reviews:settled()
  return vim.iter(self.open):all(Review.settled)
end

--- Takes the changes of an update that has been reduced, and returns the reviews that have closed.
---@param changes agentls.Change[]
---@return agentls.SharedReview[]
function Reviews:follow(changes)
  for _, change in ipairs(changes) do
    local review = change.review and reducer.find(self.open, change.approvalId)
    if review then
      review:receive(change.review, change.own)
    end
    for _, asked in ipairs(change.snapshot and change.snapshot.approvals or { change.approval }) do
      self:of(asked):receive(asked.review or {})
    end
  end
  local open, closed = {}, {}
  for _, review in ipairs(self.open) do
    table.insert(review:approval() and open or closed, review)
  end
  self.open = open
  for _, review in ipairs(closed) do
    review:show()
  end
  return closed
end

return Reviews

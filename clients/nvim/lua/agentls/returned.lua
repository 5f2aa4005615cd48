-- What the person typed outside the composer, and is to get back: notes on approvals, and queued prompts.
-- A server that restarts hands both back through its draft, which lacks the last keys that were typed here.
local reducer = require('agentls.reducer')

---@class agentls.Returned
---@field prompts string[]
---@field attachments agentls.Attachment[]
---@field noted? boolean One of the notes was typed here.

local M = {}

--- Returns the notes whose approvals closed before their last keys arrived.
---@param closed agentls.SharedReview[]
---@return string[]
function M.unheard(closed)
  return vim
    .iter(closed)
    :map(function(review)
      return review:unheard_note()
    end)
    :totable()
end

--- Returns the notes and the prompts that a snapshot has moved into its draft.
---@param snapshot agentls.Snapshot
---@param items agentls.Item[] Those before the snapshot.
---@param closed agentls.SharedReview[]
---@return agentls.Returned
function M.by_snapshot(snapshot, items, closed)
  local returned = { prompts = {}, attachments = {} }
  for _, review in ipairs(closed) do
    local note = review:note()
    if note ~= '' and (review.noted or snapshot.draft.text:find(note, 1, true)) then
      table.insert(returned.prompts, note)
      returned.noted = returned.noted or review.noted
    end
  end
  for _, item in ipairs(vim.tbl_filter(reducer.queued, items)) do
    if not reducer.find(snapshot.items, item.id) and snapshot.draft.text:find(item.text, 1, true) then
      table.insert(returned.prompts, item.text)
      vim.list_extend(returned.attachments, item.attachments or {})
    end
  end
  return returned
end

return M

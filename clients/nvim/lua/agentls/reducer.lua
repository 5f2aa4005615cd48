local M = {}

--- Looks from the end, where changes happen.
---@generic T
---@param list T[]
---@param id string?
---@return T? entry
---@return integer index The entry's, or else the first free one.
function M.find(list, id)
  for i = #list, 1, -1 do
    local entry = list[i] --[[@as { id: string }]]
    if entry.id == id then
      return entry, i
    end
  end
  return nil, #list + 1
end

---@param list { id: string }[]
---@param entry { id: string }?
local function put(list, entry)
  if entry then
    local _, index = M.find(list, entry.id)
    list[index] = entry
  end
end

---@param list { id: string }[]
---@param id string?
local function remove(list, id)
  local entry, index = M.find(list, id)
  if entry then
    table.remove(list, index)
  end
end

--- Applies one change in place, and skips one of an unknown type.
---@param state agentls.Snapshot
---@param change agentls.Change
local function apply(state, change)
  if change.type == 'item' then
    put(state.items, change.item)
  elseif change.type == 'append' then
    local item = M.find(state.items, change.itemId)
    if item then
      item.text = item.text .. (change.text or '')
    end
  elseif change.type == 'remove' then
    for _, id in ipairs(change.itemIds or {}) do
      remove(state.items, id)
    end
  elseif change.type == 'session' then
    state.session = change.session or state.session
  elseif change.type == 'draft' then
    local kept = change.keepAttachments and { attachments = state.draft.attachments } or {}
    state.draft = vim.tbl_extend('force', change.draft or state.draft, kept)
  elseif change.type == 'approval' then
    put(state.approvals, change.approval)
  elseif change.type == 'review' then
    local approval = M.find(state.approvals, change.approvalId)
    if approval then
      approval.review = change.review or approval.review
    end
  elseif change.type == 'approvalClosed' then
    remove(state.approvals, change.approvalId)
  elseif change.type == 'comments' then
    state.comments = change.comments
  elseif change.type == 'snapshot' and change.snapshot then
    state.comments = nil
    for field, value in pairs(change.snapshot) do
      state[field] = value
    end
  end
end

--- Applies an update in place.
---@param state agentls.Snapshot
---@param update agentls.Update
function M.reduce(state, update)
  for _, change in ipairs(update.changes) do
    apply(state, change)
  end
  state.seq = update.seq
end

---@param item agentls.Item
---@return boolean
function M.open(item)
  return item.status == 'pending' or item.status == 'running'
end

---@param item agentls.Item
---@return boolean
function M.queued(item)
  return item.kind == 'user' and item.status == 'pending'
end

return M

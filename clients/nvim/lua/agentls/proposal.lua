-- An approval's edit in diff mode. Its right side is the review's text, in both directions.
local Diff = require('agentls.diff')
local api = vim.api
local config = require('agentls.config')
local notify = require('agentls.notify')

local M = {}

--- The views that are open, by their approvals' ids.
---@type table<string, agentls.DiffView?>
local views = {}

--- The reviews whose views stayed open after their approvals, by the ids of their tool calls.
---@type table<string, agentls.SharedReview?>
local outlived = {}

---@param review agentls.SharedReview
---@return agentls.DiffView?
local function view_of(review)
  local view = views[review.id]
  return view and view:is_open() and view or nil
end

---@param review agentls.SharedReview
function M.close(review)
  local view = view_of(review)
  if view then
    view:close()
  end
  views[review.id] = nil
end

--- Reports whether the next keys would go into another buffer, if the view closed now.
---@param review agentls.SharedReview
---@return boolean
local function is_typed_in(review)
  local view = view_of(review)
  return view ~= nil and view.tab == api.nvim_get_current_tabpage() and vim.fn.mode() == 'i'
end

--- Closes the view of a tool call that has written the person's version.
---@param item agentls.Item It has ended.
function M.call_ended(item)
  local review = outlived[item.id]
  outlived[item.id] = nil
  if review and item.status == 'done' and review:settled() and not is_typed_in(review) then
    M.close(review)
  end
end

--- Reports whether an open view has had every change dropped. Without a view it returns nil.
---@param review agentls.SharedReview
---@return boolean?
function M.is_empty(review)
  local view = view_of(review)
  local file = view and view.files[1]
  return view and file and view:text() == file.before and (view:is_changed() or file.diff.patch == '')
end

--- Publishes the person's changes to the right side, and shows those that come from elsewhere.
---@param review agentls.SharedReview
---@param view agentls.DiffView
---@return agentls.ReviewView
local function link(review, view)
  local shown, item_id = view:text(), assert(review:approval()).itemId or ''
  local function look()
    local text = view:is_open() and view:text()
    if text and text ~= shown then
      shown = text
      review:amend(text)
    end
  end
  local function refresh()
    review.outdated = false
    local before = shown
    review.chat:request('approval/preview', { approvalId = review.id }, function(result)
      look()
      if result and view:is_open() and shown == before then
        view:replace(result.files[1])
        shown = view:text()
      end
    end)
  end
  local function show()
    look()
    if review:approval() then
      if review.outdated and review:settled() and view:is_open() then
        refresh()
      end
    elseif view:is_open() and (view:is_changed() or review:amended() or is_typed_in(review)) then
      view.unkept = true -- Unless the edit is made, this is the only copy of the person's version.
      outlived[item_id] = review
    else
      M.close(review)
    end
  end
  return { look = look, show = show }
end

---@param review agentls.SharedReview
---@param keys { allow: function, deny: function }
function M.open(review, keys)
  local open, asked = view_of(review), assert(review:approval())
  if open then
    return api.nvim_set_current_tabpage(open.tab)
  elseif not asked.diffs then
    return notify.info('this request has no diff')
  end
  review:flush()
  review.outdated = false
  review.chat:call('approval/preview', { approvalId = review.id }, function(result)
    local function look()
      review.views.proposal.look()
    end
    local view = Diff.open(review.chat, result.files, {
      label = #result.files > 1 and ('all %d files'):format(#result.files) or 'proposed', -- A key answers for all.
      hints = config.hints('allow', 'deny') .. (asked.revisable and ' · do drop hunk' or ''),
      keys = keys,
      editing = asked.revisable and {
        on_change = look,
        on_write = keys.allow,
        on_discard = function(text)
          if review:approval() then
            review:amend(text)
          end
        end,
      } or nil,
    })
    views[review.id] = view
    review.views.proposal = link(review, view)
  end)
end

return M

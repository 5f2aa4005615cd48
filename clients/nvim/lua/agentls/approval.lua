-- The ways to answer an approval. None of them starts unless the person asks for it.
local note = require('agentls.note')
local notify = require('agentls.notify')
local pick = require('agentls.pick')
local proposal = require('agentls.proposal')
local reducer = require('agentls.reducer')

---@class agentls.Reply
---@field label string
---@field give function
---@field key? agentls.AnswerKey The key that gives it at once.
---@field allows? boolean It answers at once, and does not deny.
---@field ticks? boolean It only ticks a choice, so the question stays open.

local M = {}

--- The choices that are ticked so far, for each question that takes several.
---@type table<agentls.SharedReview, table<string, true?>>
local ticked = setmetatable({}, { __mode = 'k' })

--- Reports whether the review has taken every change out of an edit.
---@param review agentls.SharedReview
---@param asked agentls.Approval
---@return boolean
local function leaves_nothing(review, asked)
  local empty = proposal.is_empty(review)
  if empty ~= nil and not review.outdated then
    return empty
  elseif not review:amended() and #review:unticked() == 0 then
    return false
  end
  local diff = review:amended() or asked.diffs[1]
  local _, hunks = ('\n' .. diff.patch):gsub('\n@@ ', '')
  return not diff.cut and #review:unticked() >= hunks
end

---@param review agentls.SharedReview
---@param words? string
local function add_words(review, words)
  if words then
    review:set_note(review:note() == '' and words or review:note() .. '\n' .. words)
  end
end

--- Leaves the ticks, the text and the note to the review, which it publishes first.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@param answer agentls.Answer
---@param words? string They are added to the note.
local function respond(chat, asked, answer, words)
  local review = chat.reviews:of(asked)
  add_words(review, words)
  review:flush()
  if asked.revisable and leaves_nothing(review, asked) then
    answer = { optionId = 'deny' }
  end
  chat:call('approval/respond', vim.tbl_extend('error', answer, { approvalId = asked.id }), function()
    proposal.close(review)
  end)
  -- Otherwise a second Enter would answer the next approval, whose rows come under the cursor.
  chat:follow()
end

--- The keys that answer from a window of the approval's own.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@return { allow: function, allow_edits: function, deny: function }
local function answering_keys(chat, asked)
  return {
    allow = function()
      M.allow(chat, asked)
    end,
    allow_edits = function()
      M.allow_edits(chat, asked)
    end,
    deny = function()
      M.deny(chat, asked)
    end,
  }
end

---@param chat agentls.Chat
---@param asked agentls.Approval
---@param label string
---@param answer? agentls.Answer What Enter gives. Without it, the note waits for any answer.
---@return agentls.Reply
local function in_words(chat, asked, label, answer)
  local review = chat.reviews:of(asked)
  local function on_enter()
    if answer and review:note():find('%S') then
      respond(chat, asked, answer)
    end
  end
  return {
    label = label .. '…',
    give = function()
      if review:approval() then
        local enter = answer and 'sends it' or 'keeps it for your answer'
        note.open(review, { title = label, enter = enter, on_enter = on_enter, keys = answering_keys(chat, asked) })
      end
    end,
  }
end

---@param chat agentls.Chat
---@param asked agentls.Approval
---@param row agentls.AnswerRow
---@return agentls.Reply?
local function reply_for(chat, asked, row)
  local review = chat.reviews:of(asked)
  ticked[review] = ticked[review] or {}
  local chosen = ticked[review]
  local answer = row.optionId and { optionId = row.optionId } or { optionIds = vim.tbl_keys(chosen) }
  if row.kind == 'text' then
    return in_words(chat, asked, row.label, answer)
  elseif row.kind == 'tick' then
    return {
      label = (chosen[row.optionId] and '[x] ' or '[ ] ') .. row.label,
      ticks = true,
      give = function()
        chosen[row.optionId] = not chosen[row.optionId] or nil
        chat:draw()
      end,
    }
  elseif row.optionId or next(chosen) then
    return {
      label = row.label,
      key = row.key,
      allows = row.optionId ~= 'deny',
      give = function()
        respond(chat, asked, answer)
      end,
    }
  end
end

--- The server's rows, and one that opens the note's window without answering.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@return agentls.Reply[]
function M.answers(chat, asked)
  local replies = {}
  for _, row in ipairs(asked.answers or {}) do
    replies[#replies + 1] = reply_for(chat, asked, row)
  end
  if #asked.options > 0 then
    replies[#replies + 1] = in_words(chat, asked, 'Add a note')
  end
  return replies
end

--- Offers the answers in a picker.
---@param chat agentls.Chat
---@param asked agentls.Approval
function M.choose(chat, asked)
  local title = asked.heading or asked.title
  if asked.command then
    title = title .. ' $ ' .. asked.command
  end
  pick(title, M.answers(chat, asked), function(reply)
    reply.give()
    if reply.ticks then
      M.choose(chat, asked)
    end
  end)
end

--- Allows a request, as far as its review does.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@param words? string
function M.allow(chat, asked, words)
  local row = vim.iter(asked.answers or {}):find(function(offered)
    return offered.key == 'allow' or offered.optionId == 'allow'
  end)
  if row then
    respond(chat, asked, { optionId = row.optionId }, words)
  else
    add_words(chat.reviews:of(asked), words)
    M.choose(chat, asked)
  end
end

--- Allows an edit, and all ordinary edits for the rest of the session.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@param words? string
function M.allow_edits(chat, asked, words)
  if not reducer.find(asked.options, 'allowEdits') then
    return notify.info('allowing all edits would not cover this request')
  end
  respond(chat, asked, { optionId = 'allowEdits' }, words)
end

--- Has a proposed command typed into the terminal, and not run.
---@param chat agentls.Chat
---@param asked agentls.Approval
function M.insert(chat, asked)
  if not reducer.find(asked.options, 'insert') then
    return notify.info('this request has no command to insert')
  end
  respond(chat, asked, { optionId = 'insert' })
end

---@param chat agentls.Chat
---@param asked agentls.Approval
---@param words? string
function M.deny(chat, asked, words)
  respond(chat, asked, { optionId = 'deny' }, words)
end

--- Shows an edit in diff mode, where hunks can be dropped and the text changed.
---@param chat agentls.Chat
---@param asked agentls.Approval
function M.review(chat, asked)
  proposal.open(chat.reviews:of(asked), answering_keys(chat, asked))
end

return M

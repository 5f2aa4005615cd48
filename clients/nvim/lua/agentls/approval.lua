-- The ways to answer an approval. None of them starts unless the person asks for it.
local Diff = require('agentls.diff')
local api = vim.api
local config = require('agentls.config')
local notify = require('agentls.notify')
local pick = require('agentls.pick')
local reducer = require('agentls.reducer')

---@class agentls.Reply
---@field label string
---@field give function
---@field ticks? boolean It only ticks a choice, so the question stays open.

local M = {}

--- The choices that are ticked so far, for each question that takes several.
---@type table<agentls.Approval, table<string, true?>>
local ticked = setmetatable({}, { __mode = 'k' })

---@param chat agentls.Chat
---@param asked agentls.Approval
---@param answer agentls.Answer
---@param done? function
local function respond(chat, asked, answer, done)
  chat:call('approval/respond', vim.tbl_extend('error', answer, { approvalId = asked.id }), done)
  -- Else the cursor would be on a choice of the next approval, for a second Enter to take.
  chat:follow()
end

---@param label string
---@param give fun(text: string)
---@return agentls.Reply
local function in_words(label, give)
  return {
    label = label .. '…',
    give = function()
      vim.ui.input({ prompt = label .. ': ' }, function(text)
        if text and text:find('%S') then
          give(text)
        end
      end)
    end,
  }
end

---@param chat agentls.Chat
---@param asked agentls.Approval
---@return agentls.Reply[]
local function tick_boxes(chat, asked)
  ticked[asked] = ticked[asked] or {}
  local chosen, replies = ticked[asked], {}
  for i, option in ipairs(asked.options) do
    replies[i] = {
      label = (chosen[option.id] and '[x] ' or '[ ] ') .. option.label,
      ticks = true,
      give = function()
        chosen[option.id] = not chosen[option.id] or nil
        chat:draw()
      end,
    }
  end
  replies[#replies + 1] = next(chosen)
    and {
      label = 'Send these',
      give = function()
        respond(chat, asked, { optionIds = vim.tbl_keys(chosen) })
      end,
    }
  return replies
end

---@param chat agentls.Chat
---@param asked agentls.Approval
---@return agentls.Reply[]
function M.answers(chat, asked)
  local replies = asked.multiple and tick_boxes(chat, asked)
    or vim.tbl_map(function(option)
      return {
        label = option.label,
        give = function()
          respond(chat, asked, { optionId = option.id })
        end,
      }
    end, asked.options)
  if asked.kind ~= 'question' then
    replies[#replies + 1] = in_words('Deny, and say why', function(text)
      respond(chat, asked, { optionId = 'deny', text = text })
    end)
  elseif asked.freeform then
    replies[#replies + 1] = in_words('Answer in your own words', function(text)
      respond(chat, asked, { optionIds = vim.tbl_keys(ticked[asked] or {}), text = text })
    end)
  end
  return replies
end

--- Offers the answers in a picker.
---@param chat agentls.Chat
---@param asked agentls.Approval
function M.choose(chat, asked)
  pick(asked.command and 'Run ' .. asked.command or asked.title, M.answers(chat, asked), function(reply)
    reply.give()
    if reply.ticks then
      M.choose(chat, asked)
    end
  end)
end

--- Accepts what the review's right side holds now.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@param diff agentls.DiffView
---@param note? string
local function accept(chat, asked, diff, note)
  local answer, content = { optionId = 'allow', text = note }, diff:revision()
  if content and content == diff.files[1].before then
    answer.optionId = 'deny'
  else
    answer.content = content
  end
  respond(chat, asked, answer, function()
    diff:close()
  end)
end

--- The open reviews, by their approvals' ids.
---@type table<string, agentls.DiffView?>
local reviews = {}

--- Allows a request; if it is under review, with the changes made there.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@param note? string
function M.allow(chat, asked, note)
  local diff = reviews[asked.id]
  if asked.kind == 'terminal' then
    respond(chat, asked, { optionId = asked.options[1].id })
  elseif not reducer.find(asked.options, 'allow') then
    M.choose(chat, asked)
  elseif diff and diff:is_open() then
    accept(chat, asked, diff, note)
  else
    respond(chat, asked, { optionId = 'allow', text = note })
  end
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
---@param note? string
function M.deny(chat, asked, note)
  local diff = reviews[asked.id]
  respond(chat, asked, { optionId = 'deny', text = note }, function()
    if diff then
      diff:close()
    end
  end)
end

--- Closes the review of an approval that has been answered, unless that would lose the person's changes.
---@param chat agentls.Chat
function M.close_reviews(chat)
  for id, diff in pairs(reviews) do
    if diff.chat == chat and not reducer.find(chat.state.approvals, id) then
      reviews[id] = nil
      if not diff:revision() then
        diff:close()
      end
    end
  end
end

--- Shows an edit in diff mode, where hunks can be dropped and the text changed.
---@param chat agentls.Chat
---@param asked agentls.Approval
function M.review(chat, asked)
  local open = reviews[asked.id]
  if open and open:is_open() then
    return api.nvim_set_current_tabpage(open.tab)
  elseif not asked.diffs then
    return notify.info('this request has no diff')
  end
  chat:call('approval/preview', { approvalId = asked.id }, function(result)
    local function allow()
      accept(chat, asked, assert(open))
    end
    open = Diff.open(chat, result.files, {
      label = 'proposed',
      hints = config.hints('allow', 'deny') .. (asked.revisable and ' · do drop hunk' or ''),
      on_write = asked.revisable and allow or nil,
      keys = {
        allow = allow,
        deny = function()
          M.deny(chat, asked)
        end,
      },
    })
    reviews[asked.id] = open
  end)
end

return M

local Float = require('agentls.float')
local api = vim.api
local approval = require('agentls.approval')
local chord = require('agentls.chord')
local config = require('agentls.config')
local dock = require('agentls.dock')
local notify = require('agentls.notify')
local reducer = require('agentls.reducer')

local MAX_LINE_BYTES = 300

--- One approval of any session, in a window of its own. It never shows another: it closes with that one.
---@class agentls.Card
---@field package chat agentls.Chat
---@field package id string The approval's.
---@field package float agentls.Float
---@field package rows agentls.Row[]
---@field package read integer How many lines, from the first on, have been on the screen.
---@field package amended? agentls.Diff What those lines showed in place of the approval's diff.
local Card = {}
Card.__index = Card

--- Breaks long rows. Of a line that is higher than the window, Neovim cannot tell whether all was shown.
---@param rows agentls.Row[]
---@return agentls.Row[]
local function broken(rows)
  local short = {}
  for _, row in ipairs(rows) do
    local text, start = row.text, 1
    repeat
      local stop = (text:find('[^\128-\191]', start + MAX_LINE_BYTES) or #text + 1) - 1
      short[#short + 1] =
        vim.tbl_extend('force', row, { text = (start > 1 and '\t↪' or '') .. text:sub(start, stop) })
      start = stop + 1
    until start > #text
  end
  return short
end

---@package
---@return agentls.Approval?
function Card:approval()
  return (reducer.find(self.chat.state.approvals, self.id))
end

--- Notes the lines that are on the screen, unless some above them were skipped.
---@package
function Card:look()
  local win = self.float.win
  if self.float:is_open() and vim.fn.line('w0', win) <= self.read + 1 then
    self.read = math.max(self.read, vim.fn.line('w$', win))
  end
end

---@package
function Card:draw()
  local asked = self:approval()
  if not asked or not self.float:is_open() then
    return self.float:close()
  end
  local amended = self.chat.reviews:of(asked):amended()
  if not vim.deep_equal(amended, self.amended) then
    self.amended, self.read = amended, 0
  end
  self.rows = broken(dock.card(self.chat, asked))
  self.float:set(vim.tbl_map(function(row)
    return row.text
  end, self.rows))
  self.float:hint(chord.armed(self.chat) and '<CR> chooses' or nil)
  self:look()
end

--- Returns what keeps the person from allowing, if they have not had all of it before them. It turns the page.
---@package
---@param asked agentls.Approval
---@return string?
function Card:unseen(asked)
  for _, diff in ipairs(self.amended and { self.amended } or asked.diffs or {}) do
    if diff.cut then
      return ('the diff is cut here; %s shows all of it'):format(config.options.keys.review or "its session's review")
    end
  end
  self:look()
  local following = self.rows[self.read + 1]
  if following and following.asks then
    api.nvim_win_set_cursor(self.float.win, { self.read + 1, 0 })
    vim.cmd('normal! zt')
    self:look()
    return 'the request goes on here; read it, then press the key again'
  end
end

--- Gives an answer, unless the key may have been meant for another card, or would allow what was not shown.
---@package
---@param give fun(chat: agentls.Chat, asked: agentls.Approval)
---@param allows? boolean
function Card:answer(give, allows)
  local asked = self:approval()
  if not asked then
    return
  end
  local obstacle = not chord.armed(self.chat) and 'this request is new; read it, then press the key again'
    or allows and self:unseen(asked)
  if not obstacle then
    return give(self.chat, asked)
  end
  notify.info(obstacle)
  chord.pause(self.chat)
  self.chat:draw_frame()
end

---@package
function Card:map_keys()
  local buf = self.float.buf
  local keys = {
    allow = { approval.allow, true },
    allow_edits = { approval.allow_edits, true },
    answer = { approval.choose, true },
    insert = { approval.insert, true },
    deny = { approval.deny },
  }
  for action, answer in pairs(keys) do
    config.map(buf, 'n', action, function()
      self:answer(answer[1], answer[2])
    end)
  end
  config.map(buf, 'n', 'review', function()
    local asked = self:approval()
    return asked and approval.review(self.chat, asked)
  end)
  vim.keymap.set('n', '<CR>', function()
    local row = self.rows[vim.fn.line('.')]
    if row.run then
      self:answer(row.run, row.allows)
    end
  end, { buffer = buf, desc = 'agentls: choose' })
end

--- The window opens at once, so that it gets the keys that follow, and fills when the session is attached.
---@param chat agentls.Chat
---@param id string The approval's.
function Card.open(chat, id)
  local self = setmetatable({ chat = chat, id = id, rows = { { text = '' } }, read = 0 }, Card)
  self.float = Float.open()
  local buf = self.float.buf
  vim.bo[buf].syntax, vim.bo[buf].tabstop = 'agentls', 2
  self:map_keys()
  local release = chat:hold(function()
    if chat.attached then
      self:draw()
    end
  end)
  api.nvim_create_autocmd('BufWipeout', { buffer = buf, callback = release })
  api.nvim_create_autocmd('WinScrolled', {
    callback = function()
      self:look()
      return not self.float:is_open()
    end,
  })
  chat:ready(function(failure)
    if not self.float:is_open() then
      return
    elseif failure then
      notify.failure(failure)
    elseif not self:approval() then
      notify.info('that request has been answered')
    end
    self.float:name(chat.state.session.title)
    chord.pause(chat)
    self:draw()
  end)
end

return Card

local api = vim.api
local highlight = require('agentls.highlight')
local reducer = require('agentls.reducer')
local render = require('agentls.render')
local scratch = require('agentls.scratch')

--- A line of the head or the dock, with what Enter does on it.
---@class agentls.Row
---@field text string
---@field run? function
---@field asks? boolean It is part of what an approval asks for.
---@field allows? boolean Running it lets that happen.

--- The lines of one item, or of the head or the dock.
---@class agentls.Block
---@field start integer The number of lines above it.
---@field lines string[]
---@field item? agentls.Item
---@field drawn? integer How many bytes of the item's text the lines show.
---@field gap? boolean An empty line comes first.
---@field fold? 'open'|'closed'
---@field fitted? boolean Its lines depend on the width.
---@field rows? agentls.Row[]

--- The buffer that shows a session: a head, the items, a dock, and an empty line on
--- which the cursor rests to follow the stream.
---@class agentls.Transcript
---@field buf integer
---@field private blocks agentls.Block[]
---@field private width integer The columns that a line may take without wrapping.
---@field private new_folds agentls.Block[]
local Transcript = {}
Transcript.__index = Transcript

-- What a wrapped line is indented past: the first column of a notice's table, or else a mark or a bullet.
local HANGING =
  [[^\%(\%(· \|\t\)\S.\{-,40} \{2,}\| *\%([-*·❯‼⚠✎▸?✓✗○●⊘…$┃]\|\d\+\.\) \%(\[[ xX]\] \)\=\)]]

---@param name string
---@return agentls.Transcript
function Transcript.new(name)
  local buf = api.nvim_create_buf(false, true)
  scratch.name(buf, name)
  vim.bo[buf].filetype = 'markdown'
  -- Tree-sitter's cost for each change grows with the buffer, and tool output is not markdown.
  vim.treesitter.stop(buf)
  local options = { syntax = 'agentls', undolevels = -1, modifiable = false, modeline = false, tabstop = 2 }
  for option, value in pairs(options) do
    vim.bo[buf][option] = value
  end
  vim.bo[buf].formatlistpat = HANGING
  local blocks = { { start = 0, lines = {} }, { start = 0, lines = {} } }
  return setmetatable({ buf = buf, blocks = blocks, width = 0, new_folds = {} }, Transcript)
end

--- Replaces a block's lines from first to last.
---@private
---@param index integer
---@param first integer
---@param last integer
---@param lines string[]
function Transcript:write(index, first, last, lines)
  local start = self.blocks[index].start
  api.nvim_buf_set_lines(self.buf, start + first - 1, start + last, true, lines)
  highlight.fences(self.buf, lines)
  local growth = #lines - (last - first + 1)
  for i = index + 1, #self.blocks do
    self.blocks[i].start = self.blocks[i].start + growth
  end
end

--- Gives a block new lines, and writes only those that differ.
---@private
---@param index integer
---@param lines string[]
function Transcript:set(index, lines)
  local old = self.blocks[index].lines
  local first, old_last, last = 1, #old, #lines
  while first <= old_last and first <= last and old[first] == lines[first] do
    first = first + 1
  end
  while first <= old_last and first <= last and old[old_last] == lines[last] do
    old_last, last = old_last - 1, last - 1
  end
  if first <= old_last or first <= last then
    self:write(index, first, old_last, vim.list_slice(lines, first, last))
  end
  self.blocks[index].lines = lines
end

--- Adds what a reply has gained, at a cost that does not grow with its length.
---@private
---@param index integer
function Transcript:extend(index)
  local block = self.blocks[index]
  local last = #block.lines
  local lines = render.split(block.lines[last] .. block.item.text:sub(block.drawn + 1))
  self:write(index, last, last, lines)
  block.lines[last] = nil
  vim.list_extend(block.lines, lines)
end

---@private
---@param index integer
---@param item agentls.Item
function Transcript:show(index, item)
  local block = self.blocks[index]
  if block.item == item and block.drawn == #item.text then
    return
  elseif block.item == item and item.kind == 'assistant' and reducer.open(item) then
    self:extend(index)
  else
    local rendered = render.item(item, self.width)
    block.fitted = rendered.fitted
    if rendered.fold and not block.fold and #rendered.lines > 1 then
      block.fold = rendered.fold
      table.insert(self.new_folds, block)
    end
    if block.gap and #rendered.lines > 0 then
      table.insert(rendered.lines, 1, '')
    end
    self:set(index, rendered.lines)
  end
  block.item, block.drawn = item, #item.text
end

--- Shows an item in the block at an index. At the dock's index, a new block is inserted first.
---@private
---@param index integer
---@param item agentls.Item
function Transcript:put(index, item)
  if index == #self.blocks then
    local above = self.blocks[index - 1].item
    local gap = not (above and above.kind == 'tool' and item.kind == 'tool')
    table.insert(self.blocks, index, { start = self.blocks[index].start, lines = {}, gap = gap })
  end
  self:show(index, item)
end

--- Removes the items from an index on.
---@private
---@param index integer
function Transcript:cut(index)
  local dock, start = self.blocks[#self.blocks], self.blocks[index].start
  api.nvim_buf_set_lines(self.buf, start, dock.start, true, {})
  dock.start = start
  self.blocks = vim.list_extend(vim.list_slice(self.blocks, 1, index - 1), { dock })
end

--- Shows an item that is new or has changed. Queued prompts belong to the dock.
---@param item agentls.Item
function Transcript:update(item)
  if reducer.queued(item) then
    return
  end
  for index = #self.blocks - 1, 2, -1 do
    if self.blocks[index].item.id == item.id then
      return self:put(index, item)
    end
  end
  self:put(#self.blocks, item)
end

--- Shows these items and no others, keeping the lines of those that are there already.
---@param items agentls.Item[]
function Transcript:reset(items)
  local index = 2
  for _, item in ipairs(items) do
    if not reducer.queued(item) then
      if index < #self.blocks and self.blocks[index].item.id ~= item.id then
        self:cut(index)
      end
      self:put(index, item)
      index = index + 1
    end
  end
  if index < #self.blocks then
    self:cut(index)
  end
end

---@param head agentls.Row[]
---@param dock agentls.Row[]
function Transcript:frame(head, dock)
  for index, rows in pairs({ [1] = head, [#self.blocks] = dock }) do
    self.blocks[index].rows = rows
    self:set(
      index,
      vim.tbl_map(function(row)
        return row.text
      end, rows)
    )
  end
end

--- Returns the block that holds a line, and the line's index in it.
---@param line integer
---@return agentls.Block, integer
function Transcript:at(line)
  local index = #self.blocks
  while index > 1 and self.blocks[index].start >= line do
    index = index - 1
  end
  return self.blocks[index], line - self.blocks[index].start
end

---@param block agentls.Block
---@return integer
local function heading_line(block)
  return block.start + (block.gap and 2 or 1)
end

--- Folds are manual because Neovim computes no others while the composer is in Insert mode.
---@param win integer
---@param blocks agentls.Block[]
local function make_folds(win, blocks)
  if vim.wo[win].foldmethod ~= 'manual' then
    return
  end
  api.nvim_win_call(win, function()
    for _, block in ipairs(blocks) do
      if block.fold then
        local range = heading_line(block) .. ',' .. block.start + #block.lines
        vim.cmd(range .. 'fold' .. (block.fold == 'open' and '|' .. range .. 'foldopen' or ''))
      end
    end
  end)
end

--- Makes the folds of a window that has just begun to show the buffer.
---@param win integer
function Transcript:restore_folds(win)
  vim.fn.win_execute(win, 'normal! zE')
  make_folds(win, self.blocks)
end

--- Notes which folds the person has opened or closed in a window that is about to go.
---@param win integer
function Transcript:remember_folds(win)
  api.nvim_win_call(win, function()
    for _, block in ipairs(self.blocks) do
      if block.fold then
        block.fold = vim.fn.foldclosed(heading_line(block)) < 0 and 'open' or 'closed'
      end
    end
  end)
end

--- Reports whether a window rests at the end. The mouse can scroll one there without its cursor.
---@param win integer
---@return boolean
function Transcript:follows(win)
  local last = api.nvim_buf_line_count(self.buf)
  return api.nvim_win_get_cursor(win)[1] == last or win ~= api.nvim_get_current_win() and vim.fn.line('w$', win) == last
end

--- Puts the last line at the bottom of a window.
---@param win integer
function Transcript:follow(win)
  api.nvim_win_call(win, function()
    vim.fn.winrestview({ topline = 1, skipcol = 0 })
  end)
  api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(self.buf), 0 })
end

--- Lays tables out again if the narrowest window has another width.
---@private
---@param windows integer[]
function Transcript:refit(windows)
  local width = #windows > 0 and math.min(unpack(vim.tbl_map(api.nvim_win_get_width, windows))) - 1 or self.width
  if width == self.width then
    return
  end
  self.width = width
  for index, block in ipairs(self.blocks) do
    if block.fitted then
      block.drawn = nil
      self:show(index, block.item)
    end
  end
end

--- Runs a function that may call update(), reset() and frame().
---@param change function
function Transcript:edit(change)
  local windows = vim.fn.win_findbuf(self.buf)
  local following = vim.tbl_filter(function(win)
    return self:follows(win)
  end, windows)
  vim.bo[self.buf].modifiable = true
  self:refit(windows)
  change()
  vim.bo[self.buf].modifiable = false
  if #self.new_folds > 0 then
    for _, win in ipairs(windows) do
      make_folds(win, self.new_folds)
    end
    self.new_folds = {}
  end
  for _, win in ipairs(following) do
    self:follow(win)
  end
end

return Transcript

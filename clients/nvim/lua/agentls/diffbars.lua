-- The bars of a diff. Each says as much as its window has room for, in whole words.
local api = vim.api
local bars = require('agentls.bars')
local config = require('agentls.config')
local render = require('agentls.render')
local windows = require('agentls.windows')

local M = {}

-- The columns that a file's name keeps, however much else there is to say.
local MIN_NAME = 12

---@param text string
---@param room integer
---@return boolean
local function fits(text, room)
  return vim.fn.strwidth(text) <= room
end

--- Names the file. Where room is short, the words go first and then the folders.
---@return string
function M.left()
  local bar = vim.b.agentls_bar
  if not bar then
    return ''
  end
  local counts = bars.diff()
  local room = api.nvim_win_get_width(0) - api.nvim_eval_statusline(counts, {}).width - 2
  local lines = ('  +%d -%d'):format(bar.added, bar.removed)
  local several = bar.count > 1
  local long = lines
    .. (bar.uncertain and ' · may be your own change' or '')
    .. (several and (' (%d of %d, ]f next)'):format(bar.index, bar.count) or '')
  local short = lines
    .. (bar.uncertain and ' · yours?' or '')
    .. (several and (' (%d/%d)'):format(bar.index, bar.count) or '')
  local details = fits(bar.path .. long, room) and long or short
  local name = fits(bar.path .. details, room) and bar.path or vim.fs.basename(bar.path)
  local text = render.fit(name, math.max(room - vim.fn.strwidth(details), MIN_NAME)) .. details
  text = render.fit(bar.remark and text .. ' · ' .. bar.remark or text, room)
  return (' %s%%<%%= %s'):format(windows.literal(text), counts)
end

--- Names what is shown, and the keys that fit. One key lists them all.
---@return string
function M.right()
  local bar = vim.b.agentls_bar
  if not bar then
    return ''
  end
  local room = api.nvim_win_get_width(0) - 1
  local function line(count, last)
    local hints = vim.list_extend(vim.list_slice(bar.hints, 1, count), { last ~= '' and last or nil })
    return bar.label .. ': ' .. table.concat(hints, ' · ')
  end
  local text = line(#bar.hints, config.hints('close'))
  for count = #bar.hints, 0, -1 do
    text = fits(text, room) and text or line(count, config.hints('keys'))
  end
  return ' ' .. windows.literal(render.fit(text, room)) .. '%<'
end

--- Lists the plugin's keys of the current buffer, until the cursor moves.
function M.list_keys()
  local lines = {}
  for _, map in ipairs(api.nvim_buf_get_keymap(0, 'n')) do
    local action = (map.desc or ''):match('^agentls: (.*)')
    lines[#lines + 1] = action and ('%-4s %s'):format(map.lhs, (action:gsub('_', ' ')))
  end
  lines[#lines + 1] = vim.bo.modifiable and 'do   drop hunk' or nil
  table.sort(lines)
  vim.lsp.util.open_floating_preview(lines, '', { border = 'rounded', focusable = false })
end

return M

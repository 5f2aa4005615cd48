---@class agentls.Options
---@field cmd? string[] The command that serves the protocol on stdio.
---@field position? 'right'|'left'|'bottom'|'top'
---@field size? number Columns or lines; below 1, a share of the screen.
---@field resume? boolean Open on the folder's latest session rather than a new one.
---@field active_file? boolean Attach the file that is being edited to prompts.
---@field autostart? boolean Share buffers with the server from setup() on.
---@field terminals? boolean Report the terminals that :terminal and plugins open.
---@field keys? table<string, string|false>

local M = {}

local defaults = {
  cmd = { 'agentls', 'serve' },
  position = 'right',
  size = 0.4,
  resume = true,
  active_file = true,
  autostart = false,
  terminals = true,
  keys = {
    send = '<CR>',
    steer = '<C-s>',
    stop = '<C-c>',
    detach = 'gx',
    allow = 'gy',
    allow_typing = '<C-]>',
    allow_edits = 'gA',
    insert = 'gi',
    deny = 'gn',
    answer = 'ga',
    review = 'gd',
    revert = 'gh',
    revert_file = 'gH',
    comment = 'gc',
    edit_comment = 'gC',
    keep = 'gy',
    keep_all = 'gY',
    drop = 'gn',
    drop_all = 'gN',
    comments = 'gq',
    send_comments = 'gs',
    send_comments_to = 'gS',
    diff = 'gd',
    land = 'gl',
    output = 'go',
    copy = 'y',
    open = 'o',
    close = 'q',
    keys = 'g?',
    fix = '<M-r>',
    accept = '<Tab>',
  },
}

M.options = defaults

---@param options agentls.Options
---@return string? fault
local function check(options)
  for name, value in pairs(options) do
    if defaults[name] == nil then
      return ('there is no option %s'):format(name)
    elseif type(value) ~= type(defaults[name]) then
      return ('the option %s must be a %s'):format(name, type(defaults[name]))
    end
  end
  for action, key in pairs(options.keys or {}) do
    if not defaults.keys[action] then
      return ('there is no option keys.%s'):format(action)
    elseif key ~= false and (type(key) ~= 'string' or key == '') then
      return ('the option keys.%s must be a key or false'):format(action)
    end
  end
  if options.position and not vim.list_contains({ 'right', 'left', 'bottom', 'top' }, options.position) then
    return 'the option position must be right, left, bottom or top'
  elseif options.size and options.size <= 0 then
    return 'the option size must be above 0'
  elseif options.cmd and type(options.cmd[1]) ~= 'string' then
    return 'the option cmd must list a program and its arguments'
  end
end

---@param options agentls.Options
function M.set(options)
  local fault = check(options)
  if fault then
    return require('agentls.notify').error(fault .. '; see :help agentls-options')
  end
  M.options = vim.tbl_deep_extend('force', defaults, options)
end

--- Maps an action's key in a buffer, unless the person has switched it off.
---@param buf integer
---@param modes string|string[]
---@param action string
---@param run function
function M.map(buf, modes, action, run)
  local key = M.options.keys[action]
  if key then
    vim.keymap.set(modes, key, run, { buffer = buf, nowait = true, desc = 'agentls: ' .. action })
  end
end

--- Names the keys of some actions, as in "gy allow · gn deny".
---@param ... string
---@return string
function M.hints(...)
  local hints = {}
  for _, action in ipairs({ ... }) do
    local key = M.options.keys[action]
    hints[#hints + 1] = key and key .. ' ' .. action:gsub('_', ' ') or nil
  end
  return table.concat(hints, ' · ')
end

return M

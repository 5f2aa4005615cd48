-- The person's own windows, as opposed to the pane's.
local api = vim.api

local M = {}

--- The window in which each tab page was last edited.
---@type table<integer, integer?>
local last_edited = {}

---@param win integer?
---@return boolean
local function edits_files(win)
  return win ~= nil
    and api.nvim_win_is_valid(win)
    and not vim.w[win].agentls_pane
    and api.nvim_win_get_config(win).relative == ''
    and vim.bo[api.nvim_win_get_buf(win)].buftype == ''
end

--- Returns the window in which the person is editing, or last was.
---@return integer?
function M.editing()
  local tab = api.nvim_get_current_tabpage()
  return vim
    .iter({ api.nvim_get_current_win(), last_edited[tab] or -1, unpack(api.nvim_tabpage_list_wins(tab)) })
    :find(edits_files)
end

--- Shows a buffer in that window, or in a new one, and goes there.
---@param buf integer
function M.edit(buf)
  local win = M.editing()
  vim.bo[buf].buflisted = true
  if win then
    api.nvim_set_current_win(win)
    vim.cmd("normal! m'")
    vim.cmd('hide buffer ' .. buf)
  else
    api.nvim_open_win(buf, true, { split = 'left', win = -1 })
  end
end

---@param cwd string
---@param path string
---@return string
function M.resolve(cwd, path)
  path = vim.fs.normalize(path, { expand_env = false })
  return vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(cwd, path)
end

---@param cwd string
---@param place agentls.Location
function M.jump(cwd, place)
  local buf = vim.fn.bufadd(M.resolve(cwd, place.path))
  M.edit(buf)
  local line = place.line
  if line then
    api.nvim_win_set_cursor(0, { math.min(math.max(line, 1), api.nvim_buf_line_count(buf)), 0 })
    vim.cmd('normal! ^zvzz')
  end
end

--- Makes text safe for a window bar, in which % starts code.
---@param text string
---@return string
function M.literal(text)
  return (text:gsub('%c', ' '):gsub('%%', '%%%%'))
end

api.nvim_create_autocmd('WinLeave', {
  group = api.nvim_create_augroup('agentls.windows', {}),
  callback = function()
    if edits_files(api.nvim_get_current_win()) then
      last_edited[api.nvim_get_current_tabpage()] = api.nvim_get_current_win()
    end
  end,
})

return M

-- A link to the web page, in a window whose buffer has no file and is wiped with it.
local Float = require('agentls.float')
local api = vim.api
local config = require('agentls.config')
local connection = require('agentls.connection')
local notify = require('agentls.notify')
local render = require('agentls.render')

local M = {}

local namespace = api.nvim_create_namespace('agentls.web')

--- Uses the clipboard's register alone, which ShaDa does not keep.
---@param url string
local function copy(url)
  if vim.fn.has('clipboard') == 0 then
    return notify.error('there is no clipboard; see :help clipboard-tool')
  end
  vim.fn.setreg('+', url)
  notify.info('copied the link')
end

---@param url string
local function open(url)
  local _, fault = vim.ui.open(url)
  if fault then
    notify.error(fault)
  end
end

---@param link agentls.Link
local function draw(link)
  local float = Float.open()
  local width = vim.fn.strdisplaywidth(link.qr[1] or '')
  local fits = width <= api.nvim_win_get_width(float.win)
  local code = fits and vim.tbl_map(render.one_line, link.qr) or {}
  local lines = fits and vim.list_slice(code) or { ('The QR code needs a window of %d columns.'):format(width) }
  lines[#lines + 1] = render.one_line(link.url)
  vim.list_extend(lines, vim.tbl_map(render.one_line, link.remarks))
  float:name(('The link lets one browser in, until %s'):format(os.date('%H:%M', math.floor(link.expiresAt / 1000))))
  float:hint(config.hints('copy', 'open'))
  vim.wo[float.win][0].linebreak = true
  vim.wo[float.win][0].winblend = 0 -- What shines through would spoil the code.
  float:set(lines, true)
  for row, line in ipairs(code) do
    api.nvim_buf_set_extmark(float.buf, namespace, row - 1, 0, { end_col = #line, hl_group = 'agentlsQr' })
  end
  config.map(float.buf, { 'n', 'x' }, 'copy', function()
    copy(link.url)
  end)
  config.map(float.buf, 'n', 'open', function()
    open(link.url)
  end)
  vim.defer_fn(function()
    if float:is_open() then
      float:name('The link has expired')
      float:set({ ':Agentls web makes another.' })
    end
  end, math.max(link.expiresAt - os.time() * 1000, 0))
end

function M.show()
  connection.request('web/link', vim.empty_dict(), function(link, failure)
    if failure then
      return notify.failure(failure)
    end
    vim.cmd.stopinsert()
    draw(link)
  end)
end

return M

-- Inline completion. Neovim 0.12 draws it; this switches it on while the server offers it, and takes a suggestion.
local api = vim.api
local config = require('agentls.config')

local M = {}

local METHOD = 'textDocument/inlineCompletion'
-- What the accept key did before.
local FALLBACK = '<Plug>(agentls-not-accepted)'
-- The accept key, with no mapping.
local PLAIN = '<Plug>(agentls-plain-key)'
local DESCRIPTION = 'agentls: accept'

---@return vim.lsp.Client?
local function client()
  return package.loaded['agentls.connection'] and require('agentls.connection').client or nil
end

--- Starts the server if the settings name a model. Only the binary can tell, and asking it starts no daemon.
function M.probe()
  local cmd = config.options.cmd
  local serve = vim.fn.index(cmd, 'serve')
  if client() or serve < 1 or vim.fn.executable(cmd[1]) == 0 then
    return
  end
  local ask = vim.list_extend(vim.list_slice(cmd, 1, serve), { 'config', '--json' })
  vim.system(ask, {}, function(result)
    local decoded, values = pcall(vim.json.decode, result.stdout)
    for _, value in ipairs(decoded and type(values) == 'table' and values or {}) do
      if value.key == 'completion.model' and value.value ~= '' then
        vim.schedule(function()
          require('agentls.connection').start()
        end)
      end
    end
  end)
end

--- Neovim shows a suggestion until the next one comes, and would put it in beside what was typed meanwhile.
---@param item vim.lsp.inline_completion.Item
---@return vim.lsp.inline_completion.Item?
local function catch_up(item)
  local text, ours = item.insert_text, client()
  if not (ours and item.client_id == ours.id and item.range and type(text) == 'string') then
    return item
  end
  local row, col, _, end_col = item.range:to_extmark()
  local cursor_row, cursor_col = unpack(api.nvim_win_get_cursor(0))
  cursor_row = cursor_row - 1
  if cursor_row > row or cursor_row == row and cursor_col >= col then
    local typed = table.concat(api.nvim_buf_get_text(0, row, col, cursor_row, cursor_col, {}), '\n')
    if vim.startswith(text, typed) then
      local last = math.min(cursor_col + end_col - col, #api.nvim_get_current_line())
      item.range = vim.range.extmark(api.nvim_get_current_buf(), row, col, cursor_row, last)
      return item
    end
  end
  api.nvim_feedkeys(vim.keycode(FALLBACK), 'im', false)
end

--- Returns the global mapping of a key in Insert mode.
---@param key string
---@return table?
local function mapping(key)
  return vim.iter(api.nvim_get_keymap('i')):find(function(map)
    return vim.keycode(map.lhs) == vim.keycode(key)
  end)
end

--- Puts the plain key in place of an accept key at the start of a mapping's keys.
---@param keys string?
---@param notation 0|1 Whether they are written as "<Tab>", or are the codes themselves.
---@return string
function M.unloop(keys, notation)
  local key, text = config.options.keys.accept or '', tostring(keys or '')
  for _, start in ipairs({ vim.keycode(key), notation == 1 and key:lower() or nil }) do
    if text:sub(1, #start):lower() == start:lower() then
      return (notation == 1 and PLAIN or vim.keycode(PLAIN)) .. text:sub(#start + 1)
    end
  end
  return text
end

--- Moves a mapping to FALLBACK. A recursive one may start with its own key, as `imap <expr> <Tab> … : '<Tab>'` does.
--- Neovim takes that for the plain key only under the mapping's own name, and would now go round in a circle.
---@param map table
local function move_aside(map)
  local recursive, callback, notation = map.noremap == 0, map.callback, map.replace_keycodes or 0
  if recursive and map.expr == 1 and callback then
    map.callback = function()
      return M.unloop(callback(), notation)
    end
  elseif recursive and map.expr == 1 then
    map.rhs = ("v:lua.require'agentls.inline'.unloop(%s, %d)"):format(map.rhs, notation)
  elseif recursive and not callback then
    map.rhs = M.unloop(map.rhs, 1)
  end
  map.lhs, map.lhsraw, map.lhsrawalt = FALLBACK, vim.keycode(FALLBACK), nil
  vim.fn.mapset('i', false, map)
end

--- The mapping is global, so that a completion plugin's own comes first and falls back on it.
local function map_key()
  local key = config.options.keys.accept
  local former = key and mapping(key)
  if not key or former and former.desc == DESCRIPTION then
    return
  end
  vim.keymap.set('i', PLAIN, key)
  if former then
    move_aside(former)
  else
    vim.keymap.set('i', FALLBACK, key)
  end
  vim.keymap.set('i', key, function()
    local taken = vim.fn.pumvisible() == 0 and vim.lsp.inline_completion.get({ on_accept = catch_up })
    return taken and '' or FALLBACK
  end, { expr = true, desc = DESCRIPTION })
end

---@param buf integer
local function enable(buf)
  vim.lsp.inline_completion.enable(true, { bufnr = buf })
end

---@type lsp.Handler
local function register(err, params, context)
  local ours = params.registrations[1].method == METHOD
  if ours then -- First, since afterwards Neovim would drop other servers' suggestions from each buffer.
    vim.lsp.inline_completion.enable(true, { client_id = context.client_id })
  end
  local result = vim.lsp.handlers[context.method](err, params, context)
  if ours then
    map_key()
    vim.iter(pairs(assert(vim.lsp.get_client_by_id(context.client_id)).attached_buffers)):each(enable)
  end
  return result
end

---@type lsp.Handler
local function unregister(err, params, context)
  if params.unregisterations[1].method == METHOD then
    vim.lsp.inline_completion.enable(false, { client_id = context.client_id })
  end
  return vim.lsp.handlers[context.method](err, params, context)
end

--- Adds inline completion to the client's configuration, where Neovim has it.
---@param options vim.lsp.ClientConfig
---@return vim.lsp.ClientConfig
function M.extend(options)
  if vim.fn.has('nvim-0.12') == 0 then
    return options
  end
  local group = api.nvim_create_augroup('agentls.inline', {})
  api.nvim_create_autocmd('LspAttach', {
    group = group,
    callback = function(event)
      local ours = client()
      if ours and ours.id == event.data.client_id and ours:supports_method(METHOD) then
        enable(event.buf)
      end
    end,
  })
  api.nvim_create_autocmd('DirChanged', {
    group = group,
    desc = 'Only the files of a workspace folder get suggestions',
    callback = function()
      local folder = { uri = vim.uri_from_fname(vim.fn.getcwd()), name = vim.fn.getcwd() }
      local ours = client()
      if ours then
        ours:notify('workspace/didChangeWorkspaceFolders', { event = { added = { folder }, removed = {} } })
      end
    end,
  })
  return vim.tbl_deep_extend('force', options, {
    capabilities = { textDocument = { inlineCompletion = { dynamicRegistration = true } } },
    handlers = { ['client/registerCapability'] = register, ['client/unregisterCapability'] = unregister },
  })
end

return M

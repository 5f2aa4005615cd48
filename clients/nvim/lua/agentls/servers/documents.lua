-- Opens files with a language server for a moment. They get no buffer, so the person sees nothing of them.
local api = vim.api
local clients = require('agentls.servers.clients')
local wait = require('agentls.servers.wait')

local M = {}

-- Questions come in bursts, so a document stays open this long after the last.
local LINGER_MS = 2000
local PUBLISH = 'textDocument/publishDiagnostics'

--- A file as one client has it.
---@class agentls.Document
---@field uri string
---@field buf? integer Its buffer, if the person has it open.
---@field text? string Its text, if not.
---@field version? integer
---@field users? integer
---@field timer? uv.uv_timer_t
---@field published? lsp.Diagnostic[] What the server last said of this text.

--- What is kept of one client.
---@class agentls.Tap
---@field hidden table<string, agentls.Document?> By path.
---@field states table<string, integer?> By path: the client's state at a file's last diagnostics.
---@field published_at? number

---@type table<vim.lsp.Client, agentls.Tap?>
local taps = setmetatable({}, { __mode = 'k' })

--- Listens to a client's diagnostics. Those of a hidden document go no further, since Neovim would add a buffer.
---@param client vim.lsp.Client
---@return agentls.Tap
function M.tap(client)
  if taps[client] then
    return taps[client]
  end
  local tap, own = { hidden = {}, states = {} }, client.handlers[PUBLISH]
  taps[client] = tap
  -- What it has published before anybody listened is taken to be for the texts of now.
  for buf in pairs(clients.has_published(client) and client.attached_buffers or {}) do
    tap.states[api.nvim_buf_get_name(buf)] = clients.state(client)
  end
  client.handlers = vim.tbl_extend('force', client.handlers, {
    [PUBLISH] = function(err, params, context)
      local path = vim.uri_to_fname(params.uri)
      local hidden = tap.hidden[path]
      local version = hidden and hidden.version or vim.lsp.util.buf_versions[clients.buffer(params.uri) or 0]
      tap.published_at = wait.now()
      if (tonumber(params.version) or version) == version then
        tap.states[path] = clients.state(client)
      end
      if not hidden then
        return (own or vim.lsp.handlers[PUBLISH])(err, params, context)
      end
      hidden.published = params.diagnostics
    end,
  })
  return tap
end

---@param path string
---@return string?
local function read(path)
  local file = vim.fn.filereadable(path) == 1 and io.open(path, 'rb')
  if not file then
    return nil
  end
  local text = file:read('*a')
  file:close()
  return (text:gsub('^\239\187\191', ''))
end

---@param client vim.lsp.Client
---@param path string
local function close(client, path)
  local document = M.tap(client).hidden[path]
  if document then
    M.tap(client).hidden[path] = nil
    client:notify('textDocument/didClose', { textDocument = { uri = document.uri } })
  end
end

local last_version = 0

---@param client vim.lsp.Client
---@param path string
---@param text string
---@return agentls.Document
local function open(client, path, text)
  last_version = last_version + 1
  local document = { uri = vim.uri_from_fname(path), text = text, version = last_version, users = 0 }
  M.tap(client).hidden[path], M.tap(client).states[path] = document, nil
  local filetype = vim.filetype.match({ filename = path }) or ''
  local named, language = pcall(client.get_language_id, -1, filetype) -- It may want a real buffer.
  client:notify('textDocument/didOpen', {
    textDocument = {
      uri = document.uri,
      version = last_version,
      languageId = named and language or filetype,
      text = text,
    },
  })
  return document
end

--- Brings a client's hidden documents up to date with the disk.
---@param client vim.lsp.Client
local function refresh(client)
  for path, document in pairs(M.tap(client).hidden) do
    local text = read(path)
    if not text then
      close(client, path)
    elseif text ~= document.text then
      last_version = last_version + 1
      document.text, document.version, document.published = text, last_version, nil
      clients.note_change(client)
      client:notify('textDocument/didChange', {
        textDocument = { uri = document.uri, version = last_version },
        contentChanges = { { text = text } },
      })
    end
  end
end

---@param client vim.lsp.Client
---@param uri string
---@return agentls.Document?
local function borrow(client, uri)
  local path, buf = vim.uri_to_fname(uri), clients.buffer(uri)
  if buf then
    return { uri = vim.uri_from_bufnr(buf), buf = buf }
  end
  local document = M.tap(client).hidden[path]
  local text = not document and read(path)
  document = text and open(client, path, text) or document
  if document then
    document.users = document.users + 1
  end
  return document
end

---@param client vim.lsp.Client
---@param document agentls.Document
local function give_back(client, document)
  local path = vim.uri_to_fname(document.uri)
  if document.timer and not document.timer:is_closing() then
    document.timer:close()
  end
  document.users = document.users - 1
  document.timer = vim.defer_fn(function()
    if document.users == 0 and M.tap(client).hidden[path] == document then
      close(client, path)
    end
  end, LINGER_MS)
end

--- Runs a function while a client has some files open. Those that do not exist are left out.
---@generic T
---@param client vim.lsp.Client
---@param uris string[]
---@param run fun(documents: agentls.Document[]): T?
---@return T?
function M.with(client, uris, run)
  refresh(client)
  local documents = {}
  for _, uri in ipairs(uris) do
    documents[#documents + 1] = borrow(client, uri)
  end
  local done, result = pcall(run, documents)
  for _, document in ipairs(documents) do
    if not document.buf then
      give_back(client, document)
    end
  end
  if not done then
    error(result, 0)
  end
  return result
end

api.nvim_create_autocmd({ 'BufReadPre', 'BufNewFile', 'BufFilePost' }, {
  group = api.nvim_create_augroup('agentls.servers', {}),
  desc = 'Close a hidden document before the person opens its file',
  callback = function(event)
    for client in pairs(taps) do
      close(client, api.nvim_buf_get_name(event.buf))
    end
  end,
})

return M

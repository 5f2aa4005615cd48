-- Finds the language servers that Neovim runs for a file. It starts none.
local api = vim.api
local wait = require('agentls.servers.wait')

local M = {}

-- A server gets this long to take in news that it does not acknowledge.
local SETTLE_MS = 400
-- tsserver watches folders itself, and on Linux lists one again a second after its last change.
local TSSERVER_SETTLE_MS = 1400
local CHANGED = 2

--- When each client will have taken in its start, or the files that came and went.
---@type table<vim.lsp.Client, number?>
local settled_at = setmetatable({}, { __mode = 'k' })
--- How often each client has been told of a change outside the buffers.
---@type table<vim.lsp.Client, integer?>
local news = setmetatable({}, { __mode = 'k' })

---@return vim.lsp.Client[]
local function running()
  return vim.tbl_filter(function(client)
    return client.name ~= 'agentls' and not client:is_stopped()
  end, vim.lsp.get_clients({ _uninitialized = true }))
end

--- Returns the loaded buffer of a file.
---@param uri string
---@return integer?
function M.buffer(uri)
  local path = vim.uri_to_fname(uri)
  return vim.iter(api.nvim_list_bufs()):find(function(buf)
    return api.nvim_buf_is_loaded(buf) and api.nvim_buf_get_name(buf) == path
  end)
end

--- Returns the length of the client's deepest folder that holds a file.
---@param client vim.lsp.Client
---@param path string
---@return integer?
local function depth(client, path)
  local deepest
  for _, folder in ipairs(client.workspace_folders or {}) do
    local root = vim.uri_to_fname(folder.uri)
    if vim.fs.relpath(root, path) then
      deepest = math.max(deepest or 0, #root)
    end
  end
  return deepest
end

---@param client vim.lsp.Client
---@param filetype string?
---@return boolean
local function takes(client, filetype)
  local filetypes = (client.config --[[@as vim.lsp.Config]]).filetypes
  return vim.list_contains(filetypes or vim.tbl_map(function(buf)
    return vim.bo[buf].filetype
  end, vim.tbl_keys(client.attached_buffers)), filetype)
end

--- Returns the clients of a file's buffer, or else those that a buffer of it would get.
---@param uri string
---@return vim.lsp.Client[]
function M.of(uri)
  local buf = M.buffer(uri)
  if buf then
    return vim.tbl_filter(function(client)
      return client.attached_buffers[buf] ~= nil
    end, running())
  end
  local path = vim.uri_to_fname(uri)
  local filetype = vim.filetype.match({ filename = path })
  local able = vim.tbl_filter(function(client)
    return depth(client, path) ~= nil and takes(client, filetype)
  end, running())
  -- A project inside another has its own server of the same name.
  return vim.tbl_filter(function(client)
    return not vim.iter(able):any(function(other)
      return other.name == client.name and depth(other, path) > depth(client, path)
    end)
  end, able)
end

--- Waits until a client has started and knows the files, and sends it the latest typing.
---@param deadline number
---@param client vim.lsp.Client
---@return boolean
function M.ready(deadline, client)
  if not client.initialized then
    wait.till(deadline, function()
      return client.initialized or client:is_stopped()
    end)
    settled_at[client] = wait.now() + SETTLE_MS -- It registers what it can do.
  end
  if not client.initialized or not wait.rest(deadline, settled_at[client] or 0) then
    return false
  end
  -- A request reports the changes of its own buffer alone, and a notification those of all.
  return client:notify('$/cancelRequest', { id = -1 })
end

--- Reports whether a client shows no work in progress.
---@param client vim.lsp.Client
---@return boolean
function M.is_idle(client)
  return next(client.progress.pending) == nil
end

---@param client vim.lsp.Client
---@param command string
---@return boolean
function M.has_command(client, command)
  return vim.list_contains(vim.tbl_get(client.server_capabilities, 'executeCommandProvider', 'commands') or {}, command)
end

--- Reports whether a client has published diagnostics for any buffer.
---@param client vim.lsp.Client
---@return boolean
function M.has_published(client)
  return vim.diagnostic.get_namespaces()[vim.lsp.diagnostic.get_namespace(client.id)] ~= nil
end

--- Notes that a client has been told of a change outside the buffers.
---@param client vim.lsp.Client
function M.note_change(client)
  news[client] = (news[client] or 0) + 1
end

--- Returns a number that changes whenever any of a client's files does.
---@param client vim.lsp.Client
---@return integer
function M.state(client)
  local sum = news[client] or 0
  for buf in pairs(client.attached_buffers) do
    sum = sum + vim.lsp.util.buf_versions[buf]
  end
  return sum
end

--- Passes on what has changed on disk. On Linux, Neovim watches no files for its servers.
---@param changes agentls.FileEvent[]
function M.tell(changes)
  for _, client in ipairs(running()) do
    local markers = vim.iter((client.config --[[@as vim.lsp.Config]]).root_markers or {}):flatten():totable()
    local its = vim.tbl_filter(function(change)
      local path = vim.uri_to_fname(change.uri)
      return depth(client, path) ~= nil
        and not (change.type == CHANGED and client.attached_buffers[M.buffer(change.uri) or 0])
        and (
          takes(client, vim.filetype.match({ filename = path }))
          or vim.list_contains(markers, vim.fs.basename(path))
          or vim.fn.isdirectory(path) == 1
        )
    end, changes)
    if client.initialized and #its > 0 then
      client:notify('workspace/didChangeWatchedFiles', { changes = its })
      M.note_change(client)
    end
    for _, change in ipairs(its) do
      if change.type ~= CHANGED or vim.fn.isdirectory(vim.uri_to_fname(change.uri)) == 1 then
        local is_tsserver = M.has_command(client, 'typescript.tsserverRequest')
        settled_at[client] = wait.now() + (is_tsserver and TSSERVER_SETTLE_MS or SETTLE_MS)
      end
    end
  end
end

return M

-- Shares the buffers of files with the server, and answers its requests about them.
local api = vim.api
local apply_edits = require('agentls.edits')
local notify = require('agentls.notify')

local M = {}

-- A buffer is sent whole after changes, so a larger one is left to be read from the disk.
local MAX_BUFFER_BYTES = 1024 * 1024

local group = api.nvim_create_augroup('agentls.editor', {})
---@type vim.lsp.Client?
local client
---@type table<string, true>
local folders = {}
--- The versions before and after each buffer's last edit. Neovim may report one in between.
---@type table<integer, [integer, integer]?>
local edited = {}
--- The buffers whose file was there when they were last read or written.
---@type table<integer, true?>
local on_disk = {}
--- The namespace of the server's own diagnostics, which are a review's findings.
---@type integer?
local findings

---@param buf integer
---@return boolean
local function is_file(buf)
  local name = api.nvim_buf_get_name(buf)
  return vim.bo[buf].buftype == '' and name ~= '' and not name:find('^%a[%w+.-]+://') and vim.fn.isdirectory(name) == 0
end

--- Reports whether a buffer is a file in a session's folder.
---@param buf integer
---@return boolean
function M.in_workspace(buf)
  local name = api.nvim_buf_get_name(buf)
  if not is_file(buf) then
    return false
  end
  for _, path in ipairs({ name, vim.uv.fs_realpath(name) or name }) do
    for folder in vim.fs.parents(vim.fs.normalize(path, { expand_env = false })) do
      if folders[folder] then
        return true
      end
    end
  end
  return false
end

--- Reloads a file that has changed. A buffer with unsaved changes is left alone,
--- since Neovim would interrupt with a question.
---@param buf integer
local function reload(buf)
  if api.nvim_buf_is_loaded(buf) and not vim.bo[buf].modified and vim.o.autoread then
    vim.cmd('silent! checktime ' .. buf)
  end
  local name = on_disk[buf] and api.nvim_buf_is_loaded(buf) and api.nvim_buf_get_name(buf)
  if name and not vim.uv.fs_stat(name) then
    on_disk[buf] = nil
    notify.info(('%s was removed; only its buffer is left'):format(vim.fs.basename(name)))
  end
end

--- Says why the server is not shown a buffer, if it is not.
---@param buf integer
---@return string?
function M.unshared(buf)
  if not is_file(buf) then
    return 'this buffer is not a file'
  elseif client and client.attached_buffers[buf] then
    return nil
  elseif api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) > MAX_BUFFER_BYTES then
    return ('%s is over 1 MiB: the agent sees only what is saved'):format(vim.fs.basename(api.nvim_buf_get_name(buf)))
  end
end

---@param buf integer
local function attach(buf)
  if not (client and not client:is_stopped() and api.nvim_buf_is_loaded(buf) and is_file(buf)) then
    return
  end
  on_disk[buf] = vim.uv.fs_stat(api.nvim_buf_get_name(buf)) and true
  local obstacle = M.unshared(buf)
  if not obstacle then
    vim.lsp.buf_attach_client(buf, client.id)
  elseif vim.bo[buf].modified then
    notify.info(obstacle)
  end
end

---@param new_client vim.lsp.Client
function M.connect(new_client)
  client = new_client
  -- The server would take a buffer that is behind its file for unsaved work.
  vim.iter(api.nvim_list_bufs()):each(reload)
  vim.iter(api.nvim_list_bufs()):each(attach)
end

--- Findings get signs and code actions as any diagnostic does. Their text is drawn as comments, and so not here.
---@type lsp.Handler
function M.show_findings(err, params, context)
  findings = vim.lsp.diagnostic.get_namespace(context.client_id)
  vim.diagnostic.config({ virtual_text = false, virtual_lines = false }, findings)
  vim.lsp.diagnostic.on_publish_diagnostics(err, params, context)
end

--- Notes a session's folder.
---@param folder string
function M.add_workspace(folder)
  folders[vim.fs.normalize(folder, { expand_env = false })] = true
end

--- Reloads the files that a tool has changed.
function M.reload()
  vim.iter(api.nvim_list_bufs()):each(reload)
end

---@param uri string
---@return integer
local function shared_buffer(uri)
  for buf in pairs(client and client.attached_buffers or {}) do
    if api.nvim_buf_is_loaded(buf) and vim.uri_from_bufnr(buf) == uri then
      return buf
    end
  end
  error('the file is no longer open', 0)
end

--- Returns a document's buffer, if the server has seen all that it holds.
---@param document { uri: string, version: integer? }
---@return integer
local function current_buffer(document)
  local buf = shared_buffer(document.uri)
  if document.version ~= vim.lsp.util.buf_versions[buf] then
    error('the person has just typed in it; read it again', 0)
  end
  return buf
end

--- Runs a function with some of a buffer's options off.
---@param buf integer
---@param names string[]
---@param run function
local function without(buf, names, run)
  local were = {}
  for _, name in ipairs(names) do
    were[name] = vim.bo[buf][name]
    vim.bo[buf][name] = false
  end
  local done, reason = pcall(api.nvim_buf_call, buf, run)
  for name, value in pairs(were) do
    vim.bo[buf][name] = value
  end
  if not done then
    error(reason, 0)
  end
end

--- 'readonly' guards against the person's slips. Whether a file may be written is the server's to check.
---@param change lsp.TextDocumentEdit
local function change_document(change)
  local buf = current_buffer(change.textDocument)
  if not vim.bo[buf].modifiable then
    error('the buffer is not modifiable', 0)
  end
  local before = vim.lsp.util.buf_versions[buf]
  without(buf, { 'readonly' }, function()
    apply_edits(change.edits)
  end)
  edited[buf] = { before, vim.lsp.util.buf_versions[buf] }
  ---@diagnostic disable-next-line: param-type-mismatch
  assert(client):notify('$/edited', vim.empty_dict()) -- Any message makes Neovim report its changes now.
end

--- Neovim's own handler reports an edit of an outdated version as applied.
---@param params lsp.ApplyWorkspaceEditParams
---@return lsp.ApplyWorkspaceEditResult
local function apply_edit(params)
  for _, change in ipairs(params.edit.documentChanges) do
    local applied, reason = pcall(change_document, change)
    if not applied then
      return { applied = false, failureReason = reason }
    end
  end
  return { applied = true }
end

--- Writes the text as it is: no formatter runs, and no final newline is added.
---@param params agentls.SaveParams
---@return vim.NIL
local function save(params)
  local from, to = unpack(edited[shared_buffer(params.uri)] or { 0, 0 })
  local version = from < params.version and params.version < to and to or params.version
  local buf = current_buffer({ uri = params.uri, version = version })
  local eventignore = vim.o.eventignore
  vim.opt.eventignore:append('BufWritePre')
  local saved, reason = pcall(without, buf, { 'readonly', 'fixendofline' }, function()
    vim.cmd('silent write! ++p')
  end)
  vim.o.eventignore = eventignore
  if not saved then
    error(reason, 0)
  end
  return vim.NIL
end

M.answers = {
  ['workspace/applyEdit'] = apply_edit,
  ['editor/save'] = save,
  ['editor/diagnostics'] = function(params)
    return require('agentls.servers.diagnostics')(params, findings)
  end,
  ['editor/diskChanged'] = function(params)
    M.reload()
    require('agentls.servers.clients').tell(params.changes)
    return vim.NIL
  end,
  ['editor/lookup'] = function(params)
    return require('agentls.servers.lookup')(params)
  end,
}

api.nvim_create_autocmd({ 'BufWritePost', 'FileWritePost', 'FileAppendPost' }, {
  group = group,
  desc = "Tell of the saves that Neovim's own didSave leaves out, so that no undo touches them",
  callback = function(event)
    local shared = client and client.attached_buffers[event.buf] and event.match == api.nvim_buf_get_name(event.buf)
    if client and not shared then
      client:notify('textDocument/didSave', { textDocument = { uri = vim.uri_from_fname(event.match) } })
    end
  end,
})
api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost', 'BufModifiedSet' }, {
  group = group,
  callback = function(event)
    attach(event.buf)
  end,
})
api.nvim_create_autocmd('BufFilePre', {
  group = group,
  desc = 'Close the document under its old name',
  callback = function(event)
    if client and client.attached_buffers[event.buf] then
      vim.lsp.buf_detach_client(event.buf, client.id)
    end
  end,
})

return M

-- Shares the workspace's buffers with the server, and answers its requests about them.
local api = vim.api

local M = {}

-- A buffer is sent whole after changes, so a larger one is left to be read from the disk.
local MAX_BUFFER_BYTES = 1024 * 1024

local group = api.nvim_create_augroup('agentls.editor', {})
---@type vim.lsp.Client?
local client
---@type table<string, true>
local folders = {}
--- The buffers whose diagnostics are older than the agent's last edit.
---@type table<integer, true?>
local unchecked = {}

--- Reports whether a buffer is a file in a shared folder.
---@param buf integer
---@return boolean
function M.in_workspace(buf)
  local name = api.nvim_buf_get_name(buf)
  if name == '' or vim.bo[buf].buftype ~= '' then
    return false
  end
  for _, path in ipairs({ name, vim.uv.fs_realpath(name) or name }) do
    for folder in vim.fs.parents(vim.fs.normalize(path, { expand_env = false })) do
      if folders[folder] then
        return vim.fn.isdirectory(name) == 0
      end
    end
  end
  return false
end

---@param buf integer
local function attach(buf)
  if
    client
    and not client:is_stopped()
    and api.nvim_buf_is_loaded(buf)
    and M.in_workspace(buf)
    and api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) <= MAX_BUFFER_BYTES
  then
    vim.lsp.buf_attach_client(buf, client.id)
  end
end

---@param new_client vim.lsp.Client
function M.connect(new_client)
  client = new_client
  vim.iter(api.nvim_list_bufs()):each(attach)
end

--- Shares the buffers under a folder, from now on.
---@param folder string
function M.share(folder)
  folders[vim.fs.normalize(folder, { expand_env = false })] = true
  vim.iter(api.nvim_list_bufs()):each(attach)
end

--- Reloads the files that a command has changed. A buffer with unsaved changes is
--- left alone, since Neovim would interrupt with a question.
function M.reload()
  for buf in pairs(client and client.attached_buffers or {}) do
    if api.nvim_buf_is_loaded(buf) and not vim.bo[buf].modified and vim.o.autoread then
      vim.cmd('silent! checktime ' .. buf)
    end
  end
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

---@param buf integer
local function end_undo_step(buf)
  api.nvim_buf_call(buf, function()
    vim.cmd('let &l:undolevels = &l:undolevels')
  end)
end

--- Neovim's own apply_text_edits adds or drops a line when an edit reaches the end of the file.
---@param buf integer
---@param edits lsp.TextEdit[] In order, with columns in bytes.
local function apply_edits(buf, edits)
  local reaches_end = edits[#edits].range['end'].line
    >= api.nvim_buf_line_count(buf) - (vim.bo[buf].endofline and 0 or 1)
  if reaches_end and vim.bo[buf].endofline then
    api.nvim_buf_set_lines(buf, -1, -1, true, { '' })
  end
  for i = #edits, 1, -1 do
    local from, to = edits[i].range.start, edits[i].range['end']
    api.nvim_buf_set_text(buf, from.line, from.character, to.line, to.character, vim.split(edits[i].newText, '\r?\n'))
  end
  if reaches_end then
    vim.bo[buf].endofline = api.nvim_buf_line_count(buf) > 1 and api.nvim_buf_get_lines(buf, -2, -1, true)[1] == ''
    if vim.bo[buf].endofline then
      api.nvim_buf_set_lines(buf, -2, -1, true, {})
    end
  end
end

---@param change lsp.TextDocumentEdit
local function change_document(change)
  local buf = shared_buffer(change.textDocument.uri)
  if change.textDocument.version ~= vim.lsp.util.buf_versions[buf] then
    error('the person has just typed in it; read it again', 0)
  elseif not vim.bo[buf].modifiable then
    error('the buffer is not modifiable', 0)
  end
  end_undo_step(buf)
  apply_edits(buf, change.edits)
  end_undo_step(buf)
  unchecked[buf] = true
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
  local buf = shared_buffer(params.uri)
  if vim.bo[buf].readonly then
    error('the buffer is read-only', 0)
  end
  local eventignore, fixendofline = vim.o.eventignore, vim.bo[buf].fixendofline
  vim.opt.eventignore:append('BufWritePre')
  vim.bo[buf].fixendofline = false
  local saved, reason = pcall(api.nvim_buf_call, buf, function()
    vim.cmd('silent write! ++p')
  end)
  vim.o.eventignore, vim.bo[buf].fixendofline = eventignore, fixendofline
  if not saved then
    error(reason, 0)
  end
  return vim.NIL
end

--- Suspends the request's coroutine until a buffer's diagnostics change.
---@param buf integer
---@param timeout_ms integer
local function await_diagnostics(buf, timeout_ms)
  local request, waiting = coroutine.running(), true
  local resume = vim.schedule_wrap(function()
    if waiting then
      waiting = false
      coroutine.resume(request)
    end
  end)
  local watch = api.nvim_create_autocmd('DiagnosticChanged', { group = group, buffer = buf, callback = resume })
  vim.defer_fn(resume, timeout_ms)
  coroutine.yield()
  pcall(api.nvim_del_autocmd, watch) -- It is gone if the buffer is.
end

---@param params agentls.DiagnosticsParams
---@return agentls.DiagnosticsResult
local function diagnostics(params)
  local buf = params.uri and shared_buffer(params.uri)
  if buf and params.waitMs and unchecked[buf] and #vim.lsp.get_clients({ bufnr = buf }) > 1 then
    await_diagnostics(buf, params.waitMs)
  end
  local found = {}
  for _, d in ipairs(vim.diagnostic.get(buf)) do
    if d.bufnr and api.nvim_buf_is_valid(d.bufnr) then
      local uri = vim.uri_from_bufnr(d.bufnr)
      found[#found + 1] = { uri = uri, line = d.lnum, severity = d.severity, message = d.message, source = d.source }
    end
  end
  return { diagnostics = found }
end

--- A handler that throws would print its error, which is meant for the server.
---@param answer fun(params: any): any
---@return lsp.Handler
local function handler(answer)
  return function(_, params)
    local answered, result = pcall(answer, params)
    if answered then
      return result
    end
    return nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.InternalError, result)
  end
end

M.handlers = {
  ['workspace/applyEdit'] = handler(apply_edit),
  ['editor/save'] = handler(save),
  ['editor/diagnostics'] = handler(diagnostics),
}

api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost' }, {
  group = group,
  callback = function(event)
    attach(event.buf)
  end,
})
api.nvim_create_autocmd('DiagnosticChanged', {
  group = group,
  callback = function(event)
    unchecked[event.buf] = nil
  end,
})

return M

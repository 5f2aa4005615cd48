-- Has one language server look at documents, and knows when it has done so.
local clients = require('agentls.servers.clients')
local documents = require('agentls.servers.documents')
local wait = require('agentls.servers.wait')

local M = {}

-- A server that only publishes has finished once it has been quiet for this long.
local QUIET_MS = 250
-- One that has answered a request, and then says nothing of a document for this long, will not.
local SILENCE_MS = 1000
local PULL = 'textDocument/diagnostic'
local GOPLS = 'gopls.diagnose_files'
local TSSERVER = 'typescript.tsserverRequest'
local TS_SEVERITY = { error = 1, warning = 2, message = 3, suggestion = 4 }

--- One client's work on one request.
---@class agentls.Check
---@field client vim.lsp.Client
---@field deadline number
---@field checked agentls.Document[]
---@field found table<string, lsp.Diagnostic[]?> By URI: what stands in place of the client's published diagnostics.
---@field whole? agentls.FileInProject[]
---@field busy? boolean

---@alias agentls.Checker fun(check: agentls.Check, asked: agentls.Document[])

--- Returns the reply to a request, if it came in time and is no error.
---@param check agentls.Check
---@param method string
---@param params table
---@return agentls.ServerReply?
local function request(check, method, params)
  local reply = wait.request(check.deadline, check.client, method, params)
  check.busy = check.busy or not reply
  return reply and not reply.err and reply or nil
end

---@param check agentls.Check
---@param command string
---@param ... any
---@return agentls.ServerReply?
local function execute(check, command, ...)
  return request(check, 'workspace/executeCommand', { command = command, arguments = { ... } })
end

--- By itself, gopls gets to other packages a second later. Its command publishes all before it answers.
---@type agentls.Checker
local function ask_gopls(check, asked)
  asked = vim.tbl_filter(function(document)
    return vim.endswith(document.uri, '.go') -- It passes over go.mod.
  end, asked)
  local uris = vim.tbl_map(function(document)
    return document.uri
  end, asked)
  if #uris == 0 or not execute(check, GOPLS, { Files = uris }) then
    return
  end
  check.checked, check.whole = asked, {}
  for _, uri in ipairs(uris) do
    local module = vim.fs.root(vim.uri_to_fname(uri), 'go.mod')
    check.whole[#check.whole + 1] = module and { uri = uri, project = vim.uri_from_fname(module) }
  end
end

--- typescript-language-server publishes nothing for a file that stays clean, but passes requests on to tsserver.
---@type agentls.Checker
local function ask_tsserver(check, asked)
  wait.each(asked, function(document)
    local found = {}
    for _, kind in ipairs({ 'syntacticDiagnosticsSync', 'semanticDiagnosticsSync' }) do
      local reply = execute(check, TSSERVER, kind, { file = document.uri })
      local body = reply and vim.tbl_get(reply, 'result', 'body')
      if type(body) ~= 'table' then
        return
      end
      for _, d in ipairs(body) do
        local range = { start = { line = d.start.line - 1 } }
        local source = d.source or 'typescript'
        found[#found + 1] = { range = range, severity = TS_SEVERITY[d.category], message = d.text, source = source }
      end
    end
    check.found[document.uri] = found
    table.insert(check.checked, document)
  end)
end

--- Neovim pulls diagnostics only for the buffers in windows, so it is given those of the others.
---@type agentls.Checker
local function pull(check, asked)
  local client = check.client
  ---@diagnostic disable-next-line: invisible
  local registration = (client.registrations.diagnosticProvider or {})[1]
  local options = registration and registration.registerOptions or client.server_capabilities.diagnosticProvider
  local identifier = type(options) == 'table' and options.identifier or nil
  wait.each(asked, function(document)
    local params = { textDocument = { uri = document.uri }, identifier = identifier }
    local context = { method = PULL, client_id = client.id, bufnr = document.buf, params = params }
    local reply = request(check, PULL, params)
    if not (reply and reply.result and reply.result.items) then
      return
    elseif not document.buf then
      check.found[document.uri] = vim.list_extend(reply.result.items, document.published or {})
    elseif not pcall(client.handlers[PULL] or vim.lsp.handlers[PULL], nil, reply.result, context) then
      return -- The buffer has gone.
    end
    table.insert(check.checked, document)
  end)
  -- Some also publish what a compiler finds.
  check.busy = not wait.till(check.deadline, function()
    return clients.is_idle(client)
  end) or check.busy
end

--- Reports whether a document's diagnostics are newer than the last change to any file.
---@param client vim.lsp.Client
---@param document agentls.Document
---@return boolean
local function is_fresh(client, document)
  return documents.tap(client).states[vim.uri_to_fname(document.uri)] == clients.state(client)
end

--- Any other server is waited for, until it has published for each document and is quiet.
---@type agentls.Checker
local function listen(check, asked)
  local client = check.client
  local function fresh()
    return vim.tbl_filter(function(document)
      return is_fresh(client, document)
    end, asked)
  end
  if #fresh() < #asked and client:supports_method('textDocument/documentSymbol') then
    request(check, 'textDocument/documentSymbol', { textDocument = { uri = asked[1].uri } })
  end
  local give_up_at = wait.now() + SILENCE_MS
  check.busy = not wait.till(check.deadline, function()
    local ends_at = #fresh() < #asked and give_up_at or (documents.tap(client).published_at or 0) + QUIET_MS
    return clients.is_idle(client) and wait.now() >= ends_at
  end) or check.busy
  check.checked = check.busy and {} or fresh()
end

---@param client vim.lsp.Client
---@return agentls.Checker
local function checker_of(client)
  return clients.has_command(client, GOPLS) and ask_gopls
    or clients.has_command(client, TSSERVER) and ask_tsserver
    or client:supports_method(PULL) and pull
    or listen
end

--- Reports whether a client may check files. One that only completes or formats does not.
---@param client vim.lsp.Client
---@return boolean
function M.is_able(client)
  return not client.initialized
    or checker_of(client) ~= listen
    or client:supports_method('textDocument/definition')
    or clients.has_published(client)
end

---@param deadline number
---@param client vim.lsp.Client
---@param uris string[]
---@return agentls.Check
function M.run(deadline, client, uris)
  local check = { client = client, deadline = deadline, checked = {}, found = {} }
  check.busy = not clients.ready(deadline, client)
  documents.with(client, check.busy and {} or uris, function(asked)
    if #asked > 0 then
      checker_of(client)(check, asked)
    end
    for _, document in pairs(documents.tap(client).hidden) do
      check.found[document.uri] = check.found[document.uri] or document.published
    end
  end)
  return check
end

--- Waits until a client's answers about a document cover its whole project, and reports whether they do.
---@param deadline number
---@param client vim.lsp.Client
---@param document agentls.Document
---@return boolean
function M.await_project(deadline, client, document)
  if clients.has_command(client, GOPLS) then
    return true -- It holds requests back while it loads, and shows a broken module as progress without end.
  elseif clients.has_command(client, TSSERVER) then
    -- Until a project has loaded, a second tsserver answers from the one file.
    local check = { client = client, deadline = deadline, checked = {}, found = {} }
    execute(check, TSSERVER, 'semanticDiagnosticsSync', { file = document.uri })
    return not check.busy
  end
  return wait.till(deadline, function()
    return clients.is_idle(client)
  end)
end

return M

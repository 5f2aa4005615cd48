-- Answers editor/lookup, by passing the question on to a language server.
local check = require('agentls.servers.check')
local clients = require('agentls.servers.clients')
local documents = require('agentls.servers.documents')
local wait = require('agentls.servers.wait')

-- The share of the time that a server gets to load its project. After that it is asked for what it has.
local LOADING_SHARE = 0.75

---@param params agentls.LookupParams
---@param document agentls.Document
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return table
local function request_of(params, document, encoding)
  local row = params.position.line
  local line = document.buf and vim.api.nvim_buf_get_lines(document.buf, row, row + 1, false)[1]
    or vim.split(document.text or '', '\n')[row + 1]
    or ''
  local byte = vim.str_byteindex(line, 'utf-16', params.position.character, false)
  local position = { line = row, character = vim.str_utfindex(line, encoding, byte, false) }
  local file = { uri = document.uri }
  return ({
    ['textDocument/definition'] = { textDocument = file, position = position },
    ['textDocument/hover'] = { textDocument = file, position = position },
    ['textDocument/references'] = { textDocument = file, position = position, context = { includeDeclaration = true } },
    ['textDocument/rename'] = { textDocument = file, position = position, newName = params.name },
    ['textDocument/documentSymbol'] = { textDocument = file },
    ['workspace/symbol'] = { query = params.name or '' },
  })[params.method] or error(params.method .. ' is no question', 0)
end

--- Reports whether a client can answer. A linter may have a hover too, but it knows no definitions.
---@param client vim.lsp.Client
---@param method string
---@return boolean
local function answers(client, method)
  ---@diagnostic disable-next-line: param-type-mismatch
  return client:supports_method('textDocument/definition') and client:supports_method(method)
end

--- Returns a client's answer, or its refusal, or nothing if it has neither.
---@param deadline number
---@param client vim.lsp.Client
---@param params agentls.LookupParams
---@param document agentls.Document
---@return agentls.LookupResult|string|nil
local function ask_about(deadline, client, params, document)
  local loaded = check.await_project(deadline - (params.waitMs or 0) * (1 - LOADING_SHARE), client, document)
  local encoding = client.offset_encoding
  local reply = wait.request(deadline, client, params.method, request_of(params, document, encoding))
  if client:is_stopped() then
    return nil
  elseif reply and reply.err then
    return reply.err.message
  end
  return { served = true, result = reply and reply.result, positionEncoding = encoding, busy = not (loaded and reply) }
end

---@param deadline number
---@param client vim.lsp.Client
---@param params agentls.LookupParams
---@return agentls.LookupResult|string|nil
local function ask(deadline, client, params)
  -- One without a folder knows only the open files, and would rename half of a project.
  if not client.workspace_folders or client.initialized and not answers(client, params.method) then
    return nil
  elseif not clients.ready(deadline, client) then
    return not client:is_stopped() and { served = true, busy = true } or nil
  elseif answers(client, params.method) then
    return documents.with(client, { params.uri }, function(open)
      return open[1] and ask_about(deadline, client, params, open[1])
    end)
  end
end

--- The first of a file's servers that knows something answers.
---@param params agentls.LookupParams
---@return agentls.LookupResult
return function(params)
  local deadline = wait.now() + (params.waitMs or 0)
  local served, busy, refusal = false, false, nil
  for _, client in ipairs(clients.of(params.uri)) do
    local answer = ask(deadline, client, params)
    if type(answer) == 'string' then
      refusal = refusal or answer
    elseif answer and next(answer.result or {}) then
      return answer
    elseif answer then
      served, busy = true, busy or answer.busy == true
    end
  end
  return refusal and error(refusal, 0) or { served = served, busy = busy }
end

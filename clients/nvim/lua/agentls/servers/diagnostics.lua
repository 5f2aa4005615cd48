-- Answers editor/diagnostics.
local api = vim.api
local check = require('agentls.servers.check')
local clients = require('agentls.servers.clients')
local wait = require('agentls.servers.wait')

--- Has each file's servers look at it.
---@param params agentls.DiagnosticsParams
---@return agentls.Check[] checks
---@return string[] served
local function run_checks(params)
  local deadline = wait.now() + (params.waitMs or 0)
  local files, served, checks = {}, {}, {}
  for _, uri in ipairs(params.files or {}) do
    local able = vim.tbl_filter(check.is_able, clients.of(uri))
    for _, client in ipairs(able) do
      files[client] = vim.list_extend(files[client] or {}, { uri })
    end
    served[#served + 1] = #able > 0 and uri or nil
  end
  wait.each(vim.tbl_keys(files), function(client)
    local done = check.run(deadline, client, files[client])
    checks[#checks + 1] = done
  end)
  return checks, served
end

---@param params agentls.DiagnosticsParams
---@param findings integer? The namespace of a review's findings, which reach an agent only when the person sends them.
---@return agentls.DiagnosticsResult
return function(params, findings)
  local only = params.uri and clients.buffer(params.uri)
  if params.uri and not only then
    return { diagnostics = {} }
  end
  local checks, served = run_checks(params)
  local result = { diagnostics = {}, served = served, checked = {}, whole = {}, busy = false }
  local function add(uri, line, d)
    local found = { uri = uri, line = line, severity = tonumber(d.severity) or 1, message = d.message }
    found.source = type(d.source) == 'string' and d.source or nil
    table.insert(result.diagnostics, found)
  end

  local replaced = {} ---@type table<integer, table<string, any>> By namespace and URI.
  for _, done in ipairs(checks) do
    result.busy = result.busy or done.busy == true
    replaced[vim.lsp.diagnostic.get_namespace(done.client.id)] = done.found
    vim.list_extend(result.whole, done.whole or {})
    for _, document in ipairs(done.checked) do
      table.insert(result.checked, document.uri)
    end
    for uri, found in pairs(done.found) do
      for _, d in ipairs(found) do
        add(uri, d.range.start.line, d)
      end
    end
  end
  for _, d in ipairs(vim.diagnostic.get(only or nil)) do
    local uri = d.namespace ~= findings and d.bufnr and api.nvim_buf_is_valid(d.bufnr) and vim.uri_from_bufnr(d.bufnr)
    if uri and not (replaced[d.namespace] or {})[uri] then
      add(uri, d.lnum, d)
    end
  end
  return result
end

local M = {}

---@param message string
function M.error(message)
  vim.notify('agentls: ' .. message, vim.log.levels.ERROR)
end

--- Keeps to one line: a longer message would raise a prompt that swallows the next key.
---@param message string
function M.info(message)
  local line = 'agentls: ' .. message:gsub('%c', ' ')
  if vim.fn.strdisplaywidth(line) > vim.v.echospace then
    line = vim.fn.matchstr(line, ('^.*\\%%<%dv'):format(vim.v.echospace)) .. '…'
  end
  vim.notify(line, vim.log.levels.INFO)
end

--- Shows a message of the server's in full. It waits while the person types in a file,
--- where "-- INSERT --" would cover it.
---@param type lsp.MessageType
---@param message string
function M.message(type, message)
  local levels = vim.log.levels
  local function show()
    vim.notify('agentls: ' .. message, ({ levels.ERROR, levels.WARN })[type] or levels.INFO)
  end
  if vim.bo.buftype == '' and vim.startswith(vim.fn.mode(), 'i') then
    vim.api.nvim_create_autocmd('ModeChanged', { pattern = '*:n', once = true, callback = vim.schedule_wrap(show) })
  else
    show()
  end
end

--- Reports a request's failure. The connection reports its own, once for all requests.
---@param problem agentls.Fault
function M.failure(problem)
  if problem.reason ~= 'unavailable' then
    M.error(problem.message)
  end
end

return M

-- Waits in the coroutine of a server's request, while Neovim goes on with its own work.
local M = {}

local STEP_MS = 5
-- At each change, Neovim cancels a buffer's requests for diagnostics, and pyright then answers that all is well.
local NO_BUFFER = -1

--- Returns the time in milliseconds. Deadlines are such times.
---@return number
function M.now()
  return vim.uv.hrtime() / 1e6
end

--- Waits until something holds, and reports whether it did so in time.
---@param deadline number
---@param holds fun(): any
---@return boolean
function M.till(deadline, holds)
  local waiter = coroutine.running()
  while not holds() do
    if M.now() >= deadline then
      return false
    end
    vim.defer_fn(function()
      coroutine.resume(waiter)
    end, STEP_MS)
    coroutine.yield()
  end
  return true
end

--- Waits until a time, or the deadline if that comes first.
---@param deadline number
---@param time number
---@return boolean
function M.rest(deadline, time)
  return M.till(deadline, function()
    return M.now() >= time
  end)
end

---@class agentls.ServerReply
---@field err? lsp.ResponseError
---@field result any

--- Sends a request. If the deadline comes first, it is cancelled and there is no reply.
---@param deadline number
---@param client vim.lsp.Client
---@param method string
---@param params table
---@return agentls.ServerReply?
function M.request(deadline, client, method, params)
  local reply ---@type agentls.ServerReply?
  ---@diagnostic disable-next-line: param-type-mismatch
  local sent, id = client:request(method, params, function(err, result)
    reply = { err = err, result = result }
  end, NO_BUFFER)
  M.till(deadline, function()
    return reply or not sent or client:is_stopped()
  end)
  if not reply and id and client.requests[id] and not client:is_stopped() then
    client:cancel_request(id)
  end
  local codes = vim.lsp.protocol.ErrorCodes
  local code = reply and reply.err and reply.err.code
  if code ~= codes.ContentModified and code ~= codes.ServerCancelled then
    return reply
  end
  -- The server has dropped it for a newer text.
  return M.rest(deadline, M.now() + 10 * STEP_MS) and M.request(deadline, client, method, params) or nil
end

--- Runs a function for each item, all at once. One that fails makes this fail.
---@generic T
---@param items T[]
---@param run fun(item: T)
function M.each(items, run)
  local left, fault = #items, nil
  for _, item in ipairs(items) do
    coroutine.wrap(function()
      local done, reason = pcall(run, item)
      left, fault = left - 1, fault or not done and reason
    end)()
  end
  M.till(math.huge, function()
    return left == 0
  end)
  if fault then
    error(fault, 0)
  end
end

return M

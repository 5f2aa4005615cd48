-- Puts editor/lookup to language servers that are awkward: one only lints, and one starts late, indexes,
-- counts in UTF-8 and never answers a rename.
vim.opt.runtimepath:append(arg[1])
local heard = {}

local function start(name, capabilities, answer)
  local last_id = 0
  return vim.lsp.start({
    name = name,
    root_dir = vim.fn.getcwd(),
    filetypes = { 'c' },
    cmd = function(dispatchers)
      return {
        request = function(method, params, done)
          answer(method, params, function(result)
            done(nil, method == 'initialize' and { capabilities = capabilities } or result)
          end, dispatchers)
          last_id = last_id + 1
          return true, last_id
        end,
        notify = function(method, params)
          heard[#heard + 1] = params and params.id ~= -1 and name .. ' ' .. method or nil
          return true
        end,
        is_closing = function() end,
        terminate = function() end,
      }
    end,
  }, { attach = false })
end

start('linter', { hoverProvider = true }, function(_, _, reply)
  reply({ contents = 'a rule' })
end)
local indexed = false
local able = { definitionProvider = true, hoverProvider = true, renameProvider = true, positionEncoding = 'utf-8' }
start('late', able, function(method, params, reply, dispatchers)
  local function progress(kind)
    dispatchers.notification('$/progress', { token = 1, value = { kind = kind, title = 'Indexing' } })
    indexed = kind == 'end'
  end
  if method == 'initialize' then
    vim.defer_fn(function()
      reply()
      progress('begin')
      vim.defer_fn(function()
        progress('end')
      end, 600)
    end, 50)
  elseif method == 'textDocument/hover' then
    reply({ contents = ('byte %d, indexed: %s'):format(params.position.character, indexed) })
  end
end)

vim.fn.writefile({ '"😀" x' }, 'a.c')
local function ask(method, file, wait_ms)
  local params = { method = method, uri = vim.uri_from_fname(vim.fs.abspath(file)), waitMs = wait_ms, name = 'y' }
  params.position = { line = 0, character = 5 }
  local answer
  coroutine.wrap(function()
    answer = require('agentls.servers.lookup')(params)
  end)()
  vim.wait(60000, function()
    return answer
  end)
  return answer
end
local function expect(want, got)
  assert(vim.deep_equal(want, got), ('wanted %s, got %s'):format(vim.inspect(want), vim.inspect(got)))
end

expect({ served = true, busy = true }, ask('textDocument/hover', 'a.c', 0))
local hover = ask('textDocument/hover', 'a.c', 60000)
expect(
  { served = true, busy = false, positionEncoding = 'utf-8', result = { contents = 'byte 7, indexed: true' } },
  hover
)
expect({ served = true, busy = true }, ask('textDocument/rename', 'a.c', 20))
expect(true, vim.list_contains(heard, 'late $/cancelRequest'))
expect({ served = false, busy = false }, ask('textDocument/hover', 'a.py', 60000))
expect({ served = false, busy = false }, ask('textDocument/hover', '../a.c', 60000))
expect(1, #vim.api.nvim_list_bufs())

-- The hidden document is closed before the person's own is opened.
ask('textDocument/hover', 'a.c', 60000)
vim.cmd.edit('a.c')
expect('late textDocument/didClose', heard[#heard])

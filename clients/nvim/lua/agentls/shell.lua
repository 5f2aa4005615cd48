-- Gets the shell integration into a terminal, with no change to a profile.
local config = require('agentls.config')

local M = {}

local LAUNCH_WAIT_MS = 10000

--- The line with which a running shell loads it. The space keeps it out of most histories.
local loaders = {
  bash = ' eval "$(%s)"; clear',
  zsh = ' eval "$(%s)"; clear',
  fish = ' %s | source; clear',
  pwsh = ' & %s | Out-String | Invoke-Expression; clear',
}
local others = { 'sh', 'dash', 'ash', 'ksh', 'nu', 'cmd', 'powershell' }

---@param program string
---@return string
local function name_of(program)
  return (vim.fs.basename(program):lower():gsub('%.exe$', ''))
end

--- Returns the server's command with shell-init in place of serve.
---@param ... string
---@return string[]
local function shell_init(...)
  local cmd = config.options.cmd
  local serve = vim.fn.index(cmd, 'serve')
  local words = vim.list_slice(cmd, 1, serve > 0 and serve or 1)
  words[1] = vim.fn.exepath(cmd[1]) -- The profile may set another PATH.
  return vim.list_extend(words, { 'shell-init', ... })
end

--- Returns the shell that a terminal's command starts, if it does no more than that.
---@param argv string[]
---@return string?
function M.interactive(argv)
  local words = argv[#argv - 1] == '-c' and vim.split(argv[#argv], '%s+', { trimempty = true }) or argv
  local name = name_of(words[1] or '')
  local only_flags = vim.iter(words):skip(1):all(function(word)
    return vim.startswith(word, '-')
  end)
  return only_flags and (loaders[name] or vim.list_contains(others, name)) and name or nil
end

--- Has a shell that Neovim has just started load the integration, after its profile.
---@param channel integer
---@param name string
function M.integrate(channel, name)
  if loaders[name] then
    local words = vim.tbl_map(vim.fn.shellescape, shell_init(name))
    vim.api.nvim_chan_send(channel, loaders[name]:format(table.concat(words, ' ')) .. '\r')
  end
end

--- Returns how to start the person's shell with the integration.
---@return { argv: string[], env: string[]? }
function M.launch()
  local shell = vim.fn.executable(vim.o.shell) == 1 and vim.o.shell or vim.o.shell:match('%S+')
  local ran = vim.system(shell_init('--launch', shell)):wait(LAUNCH_WAIT_MS)
  if ran.code ~= 0 then
    error('cannot prepare the shell: ' .. vim.trim(ran.stderr or ''), 0)
  end
  return vim.json.decode(ran.stdout, { luanil = { object = true } })
end

return M

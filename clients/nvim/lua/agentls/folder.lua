-- Tells when :cd or :tcd has taken a tab page to another project.
local M = {}

--- Reports whether a folder is part of a session's project, as a subfolder of its repository is.
---@param session agentls.Session
---@param folder string
---@return boolean
function M.belongs(session, folder)
  folder = vim.uv.fs_realpath(folder) or folder
  local root = vim.fs.root(folder, '.git')
  return vim.iter({ session.cwd, session.origin }):any(function(own)
    local same_repository = root ~= nil and root ~= vim.uv.os_homedir() and root == vim.fs.root(own, '.git')
    return own == folder or same_repository and vim.fs.relpath(own, folder) ~= nil
  end)
end

--- Returns the tab page's folder. A window's own, from :lcd or 'autochdir', does not count.
---@return string
function M.of_tab()
  return vim.fn.getcwd(-1, 0)
end

return M

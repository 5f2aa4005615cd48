package attachments

import (
	"path/filepath"

	"agentls/session/workspace"
)

// locate returns the name under which a file is attached. The person means their own folder, of which a
// session in a worktree has a copy: so it gets its copy of the file, or theirs if git has left that out.
func (p Prompt) locate(name string) string {
	files, origin := p.Masks.Files, p.Masks.Origin
	if name == "" || origin == "" || origin == files.Root() {
		return files.Existing(name)
	}
	if !filepath.IsAbs(name) {
		name = files.Existing(name)
		if theirs := filepath.Join(origin, name); !p.isFile(files.Resolve(name)) && p.isFile(theirs) {
			return theirs
		}
		return name
	}
	rest, inside := workspace.Within(origin, filepath.Join(workspace.RealPath(filepath.Dir(name)), filepath.Base(name)))
	if inside && p.isFile(files.Resolve(rest)) {
		return rest
	}
	return files.Existing(name)
}

package lsp

import (
	"context"
	"path/filepath"

	"agentls/internal/base/environ"
	"agentls/internal/base/lazy"
)

// pyrightListed is logged when it has listed a project's files. Until then it searches only the open ones.
var pyrightListed = lazy.Regexp(`^(Found \d+|No) source file`)

func pyright() kind {
	return kind{
		name: "pyright", command: []string{"pyright-langserver", "--stdio"}, files: []string{"*.{py,pyi}"},
		markers:   []string{"pyrightconfig.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"},
		manifests: []string{"pyrightconfig.json", "pyproject.toml", "site-packages"},
		// The package of that name on PyPI is a wrapper that would look for a newer version.
		env: func(environ.Env) []string { return []string{"PYRIGHT_PYTHON_IGNORE_WARNINGS=1"} },
		config: func(env environ.Env, root string) object {
			analysis := object{"autoSearchPaths": true}
			return object{"python": object{"pythonPath": python(env, root), "analysis": analysis}}
		},
		loaded: func(ctx context.Context, s *server) error {
			return s.inbox.await(ctx, func(h *heard) bool { return h.listed })
		},
		notice: noticePython,
		check:  eachFile(pull),
	}
}

// noticePython has pyright list the files again. Told of new settings, it always does, and says when it has.
func noticePython(s *server, _ Files, changes changes) error {
	if !s.reshapes(changes) {
		return nil
	}
	s.inbox.change(func(h *heard) { h.listed = false })
	return s.conn.Notify(s.ctx, "workspace/didChangeConfiguration", object{"settings": nil})
}

// python returns the interpreter of the project's virtual environment, or of the active one.
// With "", pyright takes the one on the PATH.
func python(env environ.Env, root string) string {
	for _, venv := range []string{filepath.Join(root, ".venv"), filepath.Join(root, "venv"), env.Get("VIRTUAL_ENV")} {
		for _, name := range []string{"bin/python", "Scripts/python.exe"} {
			if program := filepath.Join(venv, name); filepath.IsAbs(venv) && exists(program) {
				return program
			}
		}
	}
	return ""
}

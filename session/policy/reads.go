package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/rule"
	"agentls/session/secret"
	"agentls/session/workspace"
)

// maxSights bounds the files that are judged one by one for a command.
const maxSights = 2000

// locate returns a sight's absolute path. Of a name that is partly computed it returns the folder that is written out.
func (j judge) locate(dir string, s sight) (file string, exact bool) {
	exact = known(dir)
	if !exact {
		dir = j.Root // Each cd is judged on its own.
	}
	if s.repository != "" {
		dir, _ = j.locate(dir, sight{name: s.repository})
		dir = workspace.Top(workspace.RealPath(dir))
	}
	if start, _, computed := strings.Cut(s.name, rule.Unknown); computed {
		return under(dir, start[:strings.LastIndexByte(start, '/')+1]), false
	}
	return under(dir, s.name), exact || filepath.IsAbs(s.name)
}

// read judges a sight as the read tool would. The name of a file is its folder's to show.
func (j judge) read(dir string, s sight) Verdict {
	file, _ := j.locate(dir, s)
	switch {
	case s.role == printsText, s.name == os.DevNull, s.name == "-", s.role == readsHistory && s.deep:
		return allowed()
	case s.role == listsNames && !secret.IsFolder(file):
		file = filepath.Dir(workspace.RealPath(file))
	}
	return j.file(Read, file)
}

// reads judges all that some views show.
func (j judge) reads(views []view) Verdict {
	verdict := allowed()
	for _, v := range views {
		for _, s := range v.sights[:min(len(v.sights), maxSights)] {
			verdict = verdict.and(j.read(v.dir, s))
		}
	}
	return verdict
}

// anywhere returns a judge that objects to a read only for a rule or a secret, and not for lying outside the workspace.
func (j judge) anywhere() judge {
	j.allow = append(slices.Clone(j.allow), rule.Rule{Kind: Read, Pattern: "/**"})
	return j
}

// checkable tells whether a command is sure to look at nothing but its sights, where no sandbox hides the rest.
func (j judge) checkable(v view, line effects) bool {
	// The line's own redirections could make a file for a glob to match, an ignore file, or a repository.
	writes := len(line.writes) > 0
	if !v.sure || j.otherShell || len(v.sights) > maxSights || writes && v.globbed {
		return false
	}
	if v.repository != "" {
		dir := workspace.RealPath(under(v.dir, v.repository))
		if !quietRepository(dir) || writes && !workspace.IsRepository(dir) {
			return false
		}
	}
	return all(v.sights, func(s sight) bool {
		if writes {
			s.skips = nil
		}
		file, _ := j.locate(v.dir, s)
		switch file = workspace.RealPath(file); {
		case s.role == readsHistory && s.deep:
			// Outside a repository, git diff compares folders.
			return workspace.IsRepository(workspace.Top(file)) && !j.showsRuledHistory(file)
		case s.role == printsText || !secret.IsFolder(file):
			return true
		case !s.deep:
			return s.role != readsContent || !v.comparesFolders
		}
		_, inside := workspace.Within(j.root, file)
		return inside && (s.role == listsNames || !j.searchesHidden(file, s))
	})
}

// showsRuledHistory tells whether git tracks a file at or below a path that a rule keeps from being read. No sandbox hides what git has stored.
func (j judge) showsRuledHistory(path string) bool {
	ruled := slices.DeleteFunc(slices.Clone(j.ruled()), func(file string) bool {
		_, inside := workspace.Within(path, file)
		return !inside
	})
	return len(ruled) > 0 && j.tracksAny(workspace.Top(path), ruled)
}

package gousers

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/workspace"
)

// start notes the names that an edit changes.
func (s *search) start(edit workspace.Edit) {
	before, after := parse(edit.Path, string(edit.Before)), parse(edit.Path, string(edit.After))
	sameHead := before.head() == after.head()
	s.use(before)
	s.use(after)
	renamed := after.pkg != "" && after.pkg != before.pkg
	if !sameHead && before.pkg != "" && !isTest(before.path) && (renamed || s.isAlone(before)) {
		at := s.scope(before)
		at.exported, at.gone = true, true
	}
	type key struct{ receiver, name string }
	meanings := func(f *file) map[key]string {
		all := map[key]string{}
		for _, d := range f.declarations() {
			all[key{d.receiver, d.name}] += f.meaning(d)
		}
		return all
	}
	was, is := meanings(before), meanings(after)
	for _, k := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
		if was[k] != is[k] || !sameHead {
			s.change(after, declaration{name: k.name, receiver: k.receiver}, was[k] == "")
		}
	}
	for imported := range after.imports {
		if _, had := before.imports[imported]; !had && !isTest(after.path) {
			s.findCycle(filepath.Dir(edit.Path), imported)
		}
	}
}

// isAlone tells whether a package has no other file.
func (s *search) isAlone(f *file) bool {
	return !slices.ContainsFunc(in(filepath.Dir(f.path)), func(name string) bool {
		return name != f.path && !isTest(name)
	})
}

// findCycle notes the files of a package that a folder now imports, if they import that folder in turn.
func (s *search) findCycle(dir, imported string) {
	own, top := s.pathOf(dir)
	prefix, _ := s.pathOf(top)
	if rest, inside := strings.CutPrefix(imported+"/", prefix+"/"); inside && top != "" {
		for _, name := range in(filepath.Join(top, rest)) {
			if _, imports := s.importOf(name, own); imports {
				s.use(s.file(name))
			}
		}
	}
}

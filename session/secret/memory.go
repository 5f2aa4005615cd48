package secret

import (
	"maps"
	"slices"

	"agentls/internal/base/guarded"
)

// maxRemembered bounds the secrets that are kept of one file's former versions.
const maxRemembered = 2000

// Memory holds the secrets that a session has met, so that one stays masked after its file has moved or changed.
type Memory struct{ learned guarded.Value[learned] }

type learned struct {
	byPath map[string][]needle
	// last is the latest masker, and needles is what it was made from.
	last    Masker
	needles []needle
}

// Learn takes in the secrets in a file's text, which may be an editor's and not the disk's.
func (m *Memory) Learn(path, text string) { m.add(path, parse(path, text)) }

func (m *Memory) add(path string, found []needle) {
	m.learned.With(func(l *learned) { l.add(path, found) })
}

// add puts what was found in a file before what its former versions held.
func (l *learned) add(path string, found []needle) {
	if l.byPath == nil {
		l.byPath = map[string][]needle{}
	}
	known := l.byPath[path]
	if len(known) >= len(found) && slices.Equal(known[:len(found)], found) {
		return
	}
	current := map[needle]bool{}
	for _, n := range found {
		current[n] = true
	}
	former := slices.DeleteFunc(known, func(n needle) bool { return current[n] })
	l.byPath[path] = slices.Concat(found, former[:min(len(former), maxRemembered)])
}

// Masker learns the files at paths. It returns a masker for values, and for the
// secrets of every file learned so far, but for earlier ones that are now freed.
func (m *Memory) Masker(paths []string, freed func(path string) bool, values []Value) Masker {
	for _, path := range paths {
		m.add(path, valuesOf(path))
	}
	return guarded.Get(&m.learned, func(l *learned) Masker {
		var found []needle
		for _, path := range slices.Sorted(maps.Keys(l.byPath)) {
			if path == settingsPath || slices.Contains(paths, path) || !freed(path) {
				found = append(found, l.byPath[path]...)
			}
		}
		found = append(found, needles(values, false)...)
		if !slices.Equal(found, l.needles) {
			l.last, l.needles = newMasker(found), found
		}
		return l.last
	})
}

// Last returns the latest masker, without looking at the disk.
func (m *Memory) Last() Masker {
	return guarded.Get(&m.learned, func(l *learned) Masker { return l.last })
}

package workspace

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"agentls/internal/base/environ"
	"agentls/internal/base/spelling"
)

// Existing returns a path as the disk spells it, if the two look the same but differ in their kind of space or their
// Unicode form. macOS puts U+202F in a screenshot's name, and nobody types that. Of a path that is not there,
// it respells the folders that are, so that a new file does not get a twin of its folder.
func (w *Workspace) Existing(written string) string {
	if w.Unsaved(w.Resolve(written)) {
		return written
	}
	for head := written; head != ""; head, _ = filepath.Split(strings.TrimRightFunc(head, isSeparator)) {
		name := strings.TrimRightFunc(head, isSeparator)
		if found, ok := w.respell(name); ok {
			return found + written[len(name):]
		}
	}
	return written
}

// respell reports whether a path, or exactly one that looks the same, exists.
func (w *Workspace) respell(written string) (string, bool) {
	if _, err := os.Lstat(from(w.root, written)); !os.IsNotExist(err) {
		return written, err == nil
	}
	dir, name := filepath.Split(strings.TrimRightFunc(written, isSeparator))
	if name == "" {
		return "", false
	}
	dir, ok := w.respell(dir)
	if !ok {
		return "", false
	}
	entries, _ := os.ReadDir(from(w.root, dir))
	var alike []string
	for _, entry := range entries {
		if entry.Name() == name {
			alike = []string{name}
			break
		}
		if looks(entry.Name()) == looks(name) {
			alike = append(alike, entry.Name())
		}
	}
	if len(alike) != 1 {
		return "", false
	}
	if dir != "" && !os.IsPathSeparator(dir[len(dir)-1]) {
		dir += "/"
	}
	return dir + alike[0], true
}

func isSeparator(r rune) bool { return r < utf8.RuneSelf && os.IsPathSeparator(byte(r)) }

// looks returns the same text for names that read the same.
func looks(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))
}

// Near returns the paths that a missing one was likely meant to be, best first and as Display gives them. It looks in
// the path's own folder and at all in the workspace that git does not ignore. The caller judges who may see them.
func (w *Workspace) Near(env environ.Env, abs string) []string {
	names := slices.Clone(w.index(env).names)
	entries, _ := os.ReadDir(filepath.Dir(abs))
	for _, entry := range entries {
		name := w.Display(filepath.Join(filepath.Dir(abs), entry.Name()))
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}

	type match struct {
		name  string
		slips int
	}
	var matches []match
	wanted := strings.ToLower(w.Display(abs))
	for _, name := range names {
		folded := strings.ToLower(strings.TrimSuffix(name, "/"))
		if slips, near := resemblance(path.Base(wanted), path.Base(folded)); near {
			// A slip in the name counts for more than one in its folders.
			matches = append(matches, match{name, 4*slips + spelling.Distance(path.Dir(wanted), path.Dir(folded))})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.slips-b.slips, cmp.Compare(a.name, b.name)) })
	var near []string
	for _, m := range slices.Compact(matches) {
		near = append(near, m.name)
	}
	return near
}

// resemblance counts the slips that would turn a file's name into the wanted one. Another extension is one slip.
func resemblance(wanted, name string) (slips int, near bool) {
	stem := func(name string) string { return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name) }
	most := (len(stem(wanted)) + 1) / 4
	switch {
	case name == wanted:
		return 0, true
	case stem(name) == stem(wanted):
		return 1, true
	case max(len(name)-len(wanted), len(wanted)-len(name)) > most:
		return 0, false
	}
	slips = spelling.Distance(wanted, name)
	return slips, slips <= most
}

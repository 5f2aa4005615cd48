package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The labels of our conflict markers. By them, they are told from markers that a file is meant to have.
const ourLabel, theirLabel = "the agent's work", "the user's work"

// merged is the outcome of a merge. In its tree, a text with a conflict has markers.
type merged struct {
	tree      string
	conflicts []conflict
}

type conflict struct {
	path               string
	base, ours, theirs version
	// why is git's explanation.
	why string
	// marked tells that the file has markers.
	marked bool
}

// merge merges the agent's tree and the person's, with renames. It touches no file and no index.
func (g Git) merge(ctx context.Context, base, ours, theirs string) (m merged, err error) {
	root, err := g.wrap(ctx, base, "base")
	if err != nil {
		return m, err
	}
	if ours, err = g.wrap(ctx, ours, "ours", "-p", root); err != nil {
		return m, err
	}
	if theirs, err = g.wrap(ctx, theirs, "theirs", "-p", root); err != nil {
		return m, err
	}
	ours, theirs = ours[:12], theirs[:12] // Git puts these into markers, and into the names of files that it moves.
	// As with filters, a merge driver must start among the person's files.
	tolerant := g.private(g.Checkout)
	tolerant.worstExit = 1
	tolerant.config = []string{"merge.directoryRenames=true"}
	output, err := g.run(ctx, tolerant, "merge-tree", "--write-tree", "-z", ours, theirs)
	if err != nil && strings.Contains(err.Error(), "usage: git merge-tree") {
		err = errors.New("this needs git 2.38 or later")
	}
	if err != nil {
		return m, err
	}
	m = parseMerge(string(output))
	return g.relabel(ctx, m, ours, theirs)
}

// wrap returns a private commit of a tree, since git before 2.40 merges commits alone.
func (g Git) wrap(ctx context.Context, tree, message string, parents ...string) (string, error) {
	anyone := g.private(g.Dir)
	anyone.env = ownIdentity
	return g.line(ctx, anyone, append([]string{"commit-tree", tree + "^{tree}", "-m", message}, parents...)...)
}

// parseMerge reads the tree, then the versions of each file with a conflict, and after an empty field the messages.
func parseMerge(output string) merged {
	head, messages, _ := strings.Cut(output, "\x00\x00")
	fields := strings.Split(strings.TrimSuffix(head, "\x00"), "\x00")
	byPath := map[string]*conflict{}
	for _, field := range fields[1:] {
		about, path, _ := strings.Cut(field, "\t")
		parts := strings.Fields(about) // The mode, the object and the stage.
		none := version{mode: absent}
		c := cmp.Or(byPath[path], &conflict{path: path, base: none, ours: none, theirs: none})
		*map[string]*version{"1": &c.base, "2": &c.ours, "3": &c.theirs}[parts[2]] = version{parts[0], parts[1]}
		byPath[path] = c
	}
	// Each message has the number of its paths, those, its kind and its text.
	for rest := strings.Split(messages, "\x00"); len(rest) > 3; {
		n, _ := strconv.Atoi(rest[0])
		if n+3 > len(rest) {
			break
		}
		for _, path := range rest[1 : 1+n] {
			if c := byPath[path]; c != nil && strings.HasPrefix(rest[1+n], "CONFLICT") {
				c.why += rest[2+n]
			}
		}
		rest = rest[n+3:]
	}
	m := merged{tree: fields[0]}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		m.conflicts = append(m.conflicts, *byPath[path])
	}
	return m
}

// relabel puts our labels in place of git's, and drops the conflicts that come of line endings alone.
func (g Git) relabel(ctx context.Context, m merged, ours, theirs string) (_ merged, err error) {
	labels := strings.NewReplacer(ours, ourLabel, theirs, theirLabel)
	changed := versions{}
	var conflicts []conflict
	for _, c := range m.conflicts {
		c.why = strings.NewReplacer(" "+ours, " "+ourLabel, " "+theirs, " "+theirLabel).Replace(c.why)
		clean := false
		if c.ours.isFile() && c.theirs.isFile() {
			text, err := g.run(ctx, g.private(g.Dir), "cat-file", "blob", m.tree+":"+c.path)
			if err != nil {
				return m, err
			}
			if bytes.Contains(text, []byte("<<<<<<< "+ours)) {
				if text, err = g.mergeForms(ctx, c, []byte(labels.Replace(string(text)))); err != nil {
					return m, err
				}
				c.marked = countMarkers(text) > 0
				clean = !c.marked
				if changed[c.path], err = g.write(ctx, c.mode(), text); err != nil {
					return m, err
				}
			}
		}
		if !clean {
			conflicts = append(conflicts, c)
		}
	}
	m.conflicts = conflicts
	m.tree, err = g.edited(ctx, m.tree, changed)
	return m, err
}

// mode returns that of the side which has changed it.
func (c conflict) mode() string {
	if c.ours.mode == c.base.mode {
		return c.theirs.mode
	}
	return c.ours.mode
}

// mergeForms merges a text anew if one side has changed its line endings, which makes every line differ to git.
// Otherwise it returns what git has made of it.
func (g Git) mergeForms(ctx context.Context, c conflict, asMerged []byte) (_ []byte, err error) {
	var texts [3][]byte
	for i, v := range []version{c.ours, c.base, c.theirs} {
		if texts[i], err = g.read(ctx, v); err != nil {
			return nil, err
		}
	}
	ours, base, theirs := hasCRLF(texts[0]), hasCRLF(texts[1]), hasCRLF(texts[2])
	if ours == theirs && (ours == base || !c.base.isBlob()) {
		return asMerged, nil
	}
	crlf := theirs
	if c.base.isBlob() && theirs == base {
		crlf = ours
	}
	temporary, err := os.MkdirTemp("", "agentls-merge")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temporary)
	args := []string{"merge-file", "--stdout", "-L", ourLabel, "-L", "before both", "-L", theirLabel}
	for i, text := range texts {
		path := filepath.Join(temporary, strconv.Itoa(i))
		if err := os.WriteFile(path, withEndings(text, crlf), 0o600); err != nil {
			return nil, err
		}
		args = append(args, path)
	}
	return g.run(ctx, call{dir: g.Dir, worstExit: 127}, args...) // It exits with the number of conflicts.
}

// hasCRLF reports whether most of a text's lines end so.
func hasCRLF(text []byte) bool {
	return 2*bytes.Count(text, []byte("\r\n")) > bytes.Count(text, []byte("\n"))
}

func withEndings(text []byte, crlf bool) []byte {
	if hasCRLF(text) == crlf {
		return text
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	if crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text
}

package worktree

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"agentls/session/state"
	"agentls/session/workspace"
)

const (
	// maxShown is the size of the largest file whose text is shown.
	maxShown = 1 << 20
	// maxShownInAll is how many bytes of text a list of changes carries. Past it, files are only described.
	maxShownInAll = 8 << 20
)

// Lines counts what applying a result would change.
func (g Git) Lines(ctx context.Context, r Result) (lines state.Lines, _ error) {
	if len(r.Files) == 0 {
		return lines, nil
	}
	entries, err := g.list(ctx, g.private(g.Dir),
		"diff-tree", "-r", "-z", "--numstat", "--ignore-submodules", r.base, r.tree)
	lines.Files = len(r.Files)
	for _, entry := range entries {
		counts := strings.SplitN(entry, "\t", 3)
		added, _ := strconv.Atoi(counts[0]) // A binary file has dashes.
		removed, _ := strconv.Atoi(counts[1])
		lines.Added += added
		lines.Removed += removed
	}
	return lines, err
}

// FileChanges returns what applying the work would change, with paths that start at the session's folder.
// A worktree that does not exist has no changes.
func (w Work) FileChanges(ctx context.Context, cwd string) (changes []state.FileChange, _ error) {
	if !w.Ready() {
		return nil, nil
	}
	result, err := w.result(ctx, nil)
	if err != nil {
		return nil, err
	}
	edits, err := w.Edits(ctx, result.Files)
	files := w.Open(cwd)
	for _, edit := range edits {
		changes = append(changes, files.FileChange(edit))
	}
	return changes, err
}

// Edits returns the changes of files for showing. A line stands for what is not text.
func (g Git) Edits(ctx context.Context, files []File) (edits []workspace.Edit, _ error) {
	texts, err := g.texts(ctx, files)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		edit := workspace.Edit{
			Path: filepath.Join(g.Dir, f.path), Created: f.before.mode == absent, Deleted: f.after.mode == absent,
			Before: texts[f.before.object], After: texts[f.after.object],
		}
		if f.before.object == f.after.object {
			edit.Before = fmt.Appendf(nil, "(mode %s)\n", f.before.mode)
			edit.After = fmt.Appendf(nil, "(mode %s)\n", f.after.mode)
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// texts returns both sides of each file, by object.
func (g Git) texts(ctx context.Context, files []File) (map[string][]byte, error) {
	texts, ask := map[string][]byte{}, g.private(g.Dir)
	for _, f := range files {
		for _, v := range []version{f.before, f.after} {
			if v.isBlob() {
				ask.input = append(ask.input, v.object+"\n"...)
			}
		}
	}
	if ask.input == nil {
		return texts, nil
	}
	sizes, err := g.line(ctx, ask, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	type blob struct {
		object string
		size   int
	}
	var wanted []blob
	ask.input = nil
	room := maxShownInAll
	for line := range strings.SplitSeq(sizes, "\n") {
		var b blob
		if _, err := fmt.Sscan(line, &b.object, &b.size); err != nil {
			return nil, fmt.Errorf("git cat-file: %s", line)
		}
		texts[b.object] = fmt.Appendf(nil, "(binary or large: %d bytes, %.7s)\n", b.size, b.object)
		if b.size <= maxShown {
			if room -= b.size; room >= 0 {
				wanted = append(wanted, b)
				ask.input = append(ask.input, b.object+"\n"...)
			}
		}
	}
	rest, err := g.run(ctx, ask, "cat-file", "--batch=")
	if err != nil {
		return nil, err
	}
	for _, b := range wanted { // Each has an empty line before it and a line break after it.
		content := rest[1 : 1+b.size : 1+b.size]
		rest = rest[b.size+2:]
		if bytes.IndexByte(content, 0) < 0 {
			texts[b.object] = content
		}
	}
	return texts, nil
}

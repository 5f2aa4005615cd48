package worktree

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
)

// Whether a conflict is resolved is read from the files alone. So it holds through an undo, a rename and a commit,
// and whoever resolves it.

// noteSuffix ends the name of a file that stands for a conflict where there can be no markers.
const noteSuffix = ".agentls-conflict"

// markerPattern is for git and for Go. An attribute may make markers longer.
const markerPattern = "^(<{7,} " + ourLabel + "|>{7,} " + theirLabel + ")"

var marker = lazy.Regexp("(?m)" + markerPattern)

func countMarkers(text []byte) int { return len(marker().FindAllIndex(text, -1)) }

// markAll returns a merge's tree with every conflict marked, and the files that have the marks.
// Git leaves one side of some as it is, which would land over the other unseen.
func (g Git) markAll(ctx context.Context, m merged) (tree string, marked []string, err error) {
	changed := versions{}
	for _, c := range m.conflicts {
		path := c.path
		switch {
		case c.marked:
		case !c.ours.isBlob() && !c.theirs.isBlob(): // The old name of a file that both have renamed.
			continue
		default:
			if path, err = g.mark(ctx, c, changed); err != nil {
				return "", nil, err
			}
		}
		marked = append(marked, path)
	}
	tree, err = g.edited(ctx, m.tree, changed)
	return tree, marked, err
}

// mark adds the versions that mark a conflict, and returns the file to look at.
func (g Git) mark(ctx context.Context, c conflict, changed versions) (path string, err error) {
	kept := c.ours
	if !kept.isBlob() {
		kept = c.theirs
	}
	text, err := g.read(ctx, kept)
	if err != nil {
		return "", err
	}
	deleted := c.base.isBlob() && c.ours.isBlob() != c.theirs.isBlob()
	if deleted && kept.isFile() && bytes.IndexByte(text, 0) < 0 {
		changed[c.path], err = g.write(ctx, kept.mode, againstDeletion(text, kept == c.ours))
		return c.path, err
	}
	note := c.why
	if c.ours.isBlob() && c.theirs.isFile() && c.ours.object != c.theirs.object {
		theirs := c.path + ".user" + noteSuffix
		changed[theirs] = c.theirs
		note += fmt.Sprintf("The user's version is %s. Move that into place, or delete it.\n", theirs)
	}
	note += fmt.Sprintf("Make %s what it should be, and then delete this file.\n", c.path)
	changed[c.path+noteSuffix], err = g.write(ctx, regular, []byte(note))
	return c.path + noteSuffix, err
}

// againstDeletion returns a whole text as one side of a conflict, whose other side has deleted it.
func againstDeletion(text []byte, ours bool) []byte {
	end := "\n"
	if hasCRLF(text) {
		end = "\r\n"
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, end...)
	}
	if ours {
		return fmt.Appendf(nil, "<<<<<<< %s%s%s=======%[2]s>>>>>>> %[4]s deletes this file%[2]s",
			ourLabel, end, text, theirLabel)
	}
	return fmt.Appendf(nil, "<<<<<<< %s deletes this file%s=======%[2]s%s>>>>>>> %s%[2]s",
		ourLabel, end, text, theirLabel)
}

// unresolved returns the files of a result that still mark a conflict.
func (g Git) unresolved(ctx context.Context, r Result) (paths []string, _ error) {
	for _, f := range r.Files {
		if f.before.mode == absent && strings.HasSuffix(f.path, noteSuffix) {
			paths = append(paths, f.path)
		}
	}
	for _, name := range r.Ignored {
		if strings.HasSuffix(name, noteSuffix) {
			paths = append(paths, name)
		}
	}
	suspects, err := g.compare(ctx, r.base, r.tree, "--pickaxe-regex", "-S"+markerPattern)
	if err != nil {
		return nil, err
	}
	for _, f := range suspects {
		was, err := g.read(ctx, f.before)
		if err != nil {
			return nil, err
		}
		is, err := g.read(ctx, f.after)
		if err != nil {
			return nil, err
		}
		if countMarkers(is) > countMarkers(was) {
			paths = append(paths, f.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// howToResolve is for the model.
const howToResolve = "A conflict lies between the markers `<<<<<<< " + ourLabel + "` and `>>>>>>> " + theirLabel +
	"`. Keep what both sides meant to do, and remove the markers. A file that ends in " + noteSuffix +
	" describes a conflict: resolve that, and delete the file. No git merge is in progress."

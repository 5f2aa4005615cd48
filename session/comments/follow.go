package comments

import (
	"errors"
	"hash/crc32"
	"io/fs"
	"slices"
	"time"

	"agentls/session/scope"
	"agentls/session/undo"
	"agentls/session/workspace"
)

// FollowDelay gathers the keys that a person types into one search for the comments' lines.
const FollowDelay = 50 * time.Millisecond

// Follow moves a session's comments to their lines as those are now.
func Follow(session Session, journal undo.Journal) {
	Book{session, scope.Source{Journal: journal}}.List()
}

// file is a text as comments see it.
type file struct {
	lines []string
	sum   uint32
}

func fileOf(text string) file { return file{linesOf(text), crc32.ChecksumIEEE([]byte(text))} }

// read returns a file as it is now. What is not text has one empty line, as it has one line in a diff.
func (b Book) read(path string) (_ file, exists bool) {
	files := b.Source.Journal.Files
	content, err := files.ReadText(files.Resolve(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{}, false
	case err != nil:
		return fileOf("\n"), true
	}
	return fileOf(workspace.Plain(string(content))), true
}

// followed returns the comments at their lines as those are now.
func (b Book) followed(all []comment) []comment {
	all = slices.Clone(all)
	if worktree := b.Source.Worktree; len(all) == 0 || worktree != nil && worktree.Missing() != nil {
		return all // The next prompt brings the files back.
	}
	b.followMoves(all)
	var now file
	var lines sums
	for i := range all {
		c := &all[i]
		if i == 0 || c.Path != all[i-1].Path {
			now, _ = b.read(c.Path)
			lines = nil
		}
		if c.Seen == now.sum {
			continue
		}
		if lines == nil {
			lines = sumsOf(now.lines)
		}
		c.follow(lines)
		c.Seen = now.sum
	}
	return all
}

// follow moves a comment to its lines. An outdated one keeps its anchor, so that an undo brings it back.
func (c *comment) follow(file sums) {
	if c.Removed {
		at := c.Anchor.gap(file, c.Line-1)
		at, c.Outdated = c.Anchor.restored(file, at)
		c.Line, c.EndLine = at+1, at+1
		return
	}
	if start, found := c.Anchor.find(file, c.Line-1); found {
		end := start + len(c.Anchor.Lines)
		c.Line, c.EndLine, c.Outdated = start+1, end, false
		c.Anchor = anchorAt(file, start, end)
		return
	}
	c.Line = max(1, min(c.Anchor.gap(file, c.Line-1)+1, len(file)))
	c.EndLine, c.Outdated = c.Line, true
}

package scope

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/repo"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
)

const (
	// maxText is how many bytes of text a list carries, and maxFile how many one side of a file may have.
	// Past either, a file is only described.
	maxText, maxFile = 8 << 20, 2 << 20

	tooLarge = "too large to show"

	// Modes of git's.
	regular, executable, link, submodule = "100644", "100755", "120000", "160000"
)

// side is what is at a path, in a commit or now. It is zero where there is nothing.
type side struct {
	blob
	content []byte
}

// pair is a path's two sides.
type pair struct {
	// name starts at the repository's top, and path is absolute.
	name, path    string
	before, after side
	// asInHead tells that the file is read from that commit. A sparse checkout may lack it.
	asInHead bool
	// loads tells that there is room for its texts.
	loads bool
}

// present returns what is at a path now, with its content if that has up to limit bytes. It follows no link.
func present(files *workspace.Workspace, path string, limit int) (now side) {
	info, err := os.Lstat(path)
	switch {
	case !checkpoint.Direct(path), err != nil && !files.Unsaved(path):
		return side{}
	case err != nil:
		now.mode = regular
	case info.IsDir() && repo.IsTop(path):
		return side{blob: blob{mode: submodule}}
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return side{blob{mode: link, size: len(target)}, []byte(target)}
	case !info.Mode().IsRegular():
		return side{}
	case info.Mode()&0o100 != 0:
		now.mode, now.size = executable, int(info.Size())
	default:
		now.mode, now.size = regular, int(info.Size())
	}
	if now.size > limit {
		return now
	}
	if content, err := files.Read(path); err == nil {
		now.content, now.size = content, len(content)
	}
	return now
}

// compare returns false for a file that is as the commit has it.
func (p pair) compare(files *workspace.Workspace) (_ state.FileChange, differs bool) {
	before, after := p.before, p.after
	modeChanged := before.mode != after.mode
	if runtime.GOOS == "windows" && before.mode == executable && after.mode == regular {
		modeChanged = false
	}
	if p.loads && !modeChanged && after.mode != submodule && string(before.content) == string(after.content) {
		return state.FileChange{}, false
	}
	edit := workspace.Edit{Path: p.path, Created: before.mode == "", Deleted: after.mode == ""}
	var remark string
	switch {
	case !p.loads:
		edit.Before, edit.After, remark = before.describe(), after.describe(), tooLarge
	case !before.hasLines() || !after.hasLines():
		edit.Before, edit.After, remark = before.describe(), after.describe(), "not text"
	default:
		// Git may have changed the line endings on the way out of the commit.
		edit.Before = []byte(workspace.Plain(string(before.content)))
		edit.After = []byte(workspace.Plain(string(after.content)))
	}
	change := files.FileChange(edit)
	switch {
	case modeChanged && !edit.Created && !edit.Deleted:
		change.Diff.AddRemark(fmt.Sprintf("mode %s, was %s", after.mode, before.mode))
	case !modeChanged && remark == "" && change.Diff.Patch == "":
		remark = "only its line endings differ"
	}
	change.Diff.AddRemark(remark)
	if files.Unsaved(p.path) {
		change.Diff.AddRemark("not saved")
	}
	return change, true
}

func (s side) hasLines() bool {
	return s.mode != link && s.mode != submodule && workspace.IsText(s.content)
}

// describe returns the line that stands for what has no lines to show.
func (s side) describe() []byte {
	size := english.Plural(s.size, "byte", "")
	switch {
	case s.mode == "":
		return nil
	case s.mode == submodule && s.id != "":
		return fmt.Appendf(nil, "(a repository, at %.8s)\n", s.id)
	case s.mode == submodule:
		return []byte("(a repository)\n")
	case s.content == nil:
		return fmt.Appendf(nil, "(%s)\n", size)
	case s.mode == link:
		return fmt.Appendf(nil, "(a link to %s)\n", s.content)
	}
	return fmt.Appendf(nil, "(%s, SHA-256 %.8s)\n", size, checkpoint.Version{}.With(s.content).Digest)
}

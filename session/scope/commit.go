package scope

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/repo"
	"agentls/session/bound"
	"agentls/session/checkpoint"
	"agentls/session/policy"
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
	path          string
	before, after side
	// loads tells that there is room for its texts.
	loads bool
}

// sinceCommit compares the folder, with its unsaved buffers, to the commit that a scope starts from.
func (s Source) sinceCommit(ctx context.Context, scope state.Scope) (_ []state.FileChange, leftOut int, _ error) {
	files := s.Journal.Files
	g, err := openGit(ctx, s.Masks.Config.Env, files.Root())
	if err != nil {
		return nil, 0, err
	}
	base, head, err := g.base(ctx, scope)
	if err != nil {
		return nil, 0, err
	}
	folder, _ := workspace.Within(g.top, files.Root())
	paths, err := g.touched(ctx, base, head, folder)
	if err != nil {
		return nil, 0, err
	}
	paths = append(paths, g.unsaved(ctx, files)...)
	slices.Sort(paths)
	paths = slices.Compact(paths)
	leftOut = max(0, len(paths)-bound.Entries)
	pairs, err := g.pairs(ctx, files, base, paths[:len(paths)-leftOut])

	var changes []state.FileChange
	for _, p := range pairs {
		if change, differs := p.compare(files); differs {
			changes = append(changes, change)
		}
	}
	public := func(path string) bool { return s.Masks.Rules().Secrecy(files.Resolve(path)) == policy.Public }
	return joinRenames(files, changes, public), leftOut, err
}

// unsaved returns the paths of the folder's unsaved buffers, but for those that git would never list.
func (g git) unsaved(ctx context.Context, files *workspace.Workspace) (paths []string) {
	g.options = slices.DeleteFunc(slices.Clone(g.options), func(o string) bool { return o == "--literal-pathspecs" })
	for _, abs := range files.UnsavedPaths() {
		path, _ := workspace.Within(g.top, abs)
		if repo.Top(filepath.Dir(abs)) != g.top || workspace.Holds(filepath.Join(g.top, ".git"), abs) {
			continue
		}
		if ignored, _ := g.find(ctx, "check-ignore", "--", "./"+path); ignored == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// pairs reads both sides of some paths, as far as there is room.
func (g git) pairs(ctx context.Context, files *workspace.Workspace, base string, paths []string) ([]pair, error) {
	blobs, err := g.blobs(ctx, base, paths)
	if err != nil {
		return nil, err
	}
	var pairs []pair
	var wanted []blob
	room := maxText
	for _, path := range paths {
		p := pair{path: filepath.Join(g.top, path), before: side{blob: blobs[path]}}
		p.after = present(files, p.path, min(maxFile, room-p.before.size))
		p.loads = p.before.size <= maxFile && p.before.size+p.after.size <= room && len(p.after.content) == p.after.size
		if p.loads {
			room -= p.before.size + p.after.size
			if p.before.id != "" && p.before.mode != submodule {
				wanted = append(wanted, p.before.blob)
			}
		}
		pairs = append(pairs, p)
	}
	contents, err := g.contents(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for i := range pairs {
		pairs[i].before.content = contents[pairs[i].before.id]
	}
	return pairs, nil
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

// Package recovery is /recover: it lists the versions of files that were replaced or removed, and brings one back.
package recovery

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/worktree"
	"agentls/session/writer"
)

// maxListed is how many versions are printed. Words narrow the list.
const maxListed = 200

const timeLayout = "Jan 2 15:04:05"

// Store has the versions.
type Store interface {
	// Kept calls visit for the versions of a folder's sessions and files, newest first, until it returns false.
	Kept(folder string, visit func(Version) bool) error
	Content(digest string) ([]byte, error)
}

// Version is one that can be brought back. It comes without its content.
type Version struct {
	writer.File
	// Number names it, for as long as it is kept.
	Number int64
	Size   int64
	Time   time.Time
	Cause  string
	// Name is its file as people see it. The shelf sets it.
	Name string
	// Worktree is that of the version's session, if it has one.
	Worktree worktree.Tree
}

// place returns where a version goes, and its name for people.
// One from a worktree that is gone goes to the person's checkout.
func (s Shelf) place(v Version) (path, name string) {
	rel, inside := workspace.Within(v.Worktree.Dir, v.Path)
	if !inside {
		return v.Path, s.Files.Display(v.Path)
	}
	counterpart := filepath.Join(v.Worktree.Checkout, rel)
	if v.Worktree.Exists() {
		return v.Path, s.Files.Display(counterpart) + " (in a worktree)"
	}
	return counterpart, s.Files.Display(counterpart) + " (from a worktree)"
}

// Shelf is what can be recovered in the folder of Files.
type Shelf struct {
	Store     Store
	Writer    *writer.Writer
	SessionID string
	Files     *workspace.Workspace
}

func (v Version) detail() string {
	return fmt.Sprintf("%s · %s · %s", v.Time.Format(timeLayout), v.Cause, humanize.IBytes(uint64(v.Size)))
}

// find returns the newest versions that have the query for a number, or all of its words.
// A text that was replaced several times for one cause comes once.
func (s Shelf) find(query string, limit int) (found []Version, more bool, _ error) {
	words := strings.Fields(strings.ToLower(query))
	type text struct{ path, digest, cause string }
	seen := map[text]bool{}
	var numbered []Version
	err := s.Store.Kept(s.Files.Root(), func(v Version) bool {
		v.Path, v.Name = s.place(v)
		v.Name = strings.ReplaceAll(v.Name, "\n", `\n`)
		if strconv.FormatInt(v.Number, 10) == query {
			numbered = []Version{v}
		} else if key := (text{v.Path, v.Version.Digest, v.Cause}); !seen[key] && hasAll(v.Name+" "+v.detail(), words) {
			seen[key] = true
			found = append(found, v)
		}
		return len(found) <= limit || IsNumber(query) && numbered == nil
	})
	found = append(numbered, found...)
	return found[:min(len(found), limit)], len(found) > limit, err
}

func hasAll(text string, words []string) bool {
	text = strings.ToLower(text)
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// IsNumber reports whether the argument of /recover names one version. Any other narrows the list.
func IsNumber(argument string) bool {
	_, err := strconv.ParseUint(argument, 10, 63)
	return err == nil
}

// Choices returns the rows of a picker.
func (s Shelf) Choices(query string, limit int) (choices []state.Choice) {
	found, _, _ := s.find(query, limit) // A store that fails is reported by whatever saves next.
	for _, v := range found {
		number := strconv.FormatInt(v.Number, 10)
		detail := v.detail() + " · version " + number
		choices = append(choices, state.Choice{Text: number, Label: v.Name, Detail: detail})
	}
	return choices
}

// List returns the versions that fit a query, as text.
func (s Shelf) List(query string) (string, error) {
	found, more, err := s.find(query, maxListed)
	switch {
	case err != nil:
		return "", err
	case len(found) == 0 && query != "":
		return fmt.Sprintf("No kept version fits %q; /recover alone lists them all", query), nil
	case len(found) == 0:
		return "There is nothing to recover in this folder. " +
			"Versions are kept for 30 days, or until their session is deleted.", nil
	}
	lines := []string{"/recover NUMBER brings a version back:"}
	for _, v := range found {
		lines = append(lines, fmt.Sprintf("%d  %s · %s", v.Number, v.Name, v.detail()))
	}
	if more {
		lines = append(lines, "There are older ones; add a file's name or a date, as in /recover main.go")
	}
	return strings.Join(lines, "\n"), nil
}

// Recover brings back the version with this number, and describes that. Changed is its file, if that differed.
func (s Shelf) Recover(ctx context.Context, number string) (notice, changed string, _ error) {
	version, move, err := s.plan(number)
	if err != nil {
		return "", "", undo.Refusal("recover", err)
	}
	if move.Before.Same(move.After) {
		return version.Name + " is that version already", "", nil
	}
	job := writer.Job{SessionID: s.SessionID, Files: s.Files, Cause: "before /recover", Commit: s.Writer.End}
	if err := s.Writer.Write(ctx, job, []writer.Move{move}); err != nil {
		return "", "", undo.Refusal("recover", err)
	}
	return version.describe(move), move.Path, nil
}

// plan returns the version with this number, and the move that brings it back. A file that is there keeps its mode.
func (s Shelf) plan(number string) (Version, writer.Move, error) {
	found, _, err := s.find(number, 1)
	if err != nil {
		return Version{}, writer.Move{}, err
	}
	if len(found) == 0 || strconv.FormatInt(found[0].Number, 10) != number {
		return Version{}, writer.Move{}, problem.InvalidParams.Errorf(
			"this folder has no version %s; /recover lists those there are", number)
	}
	v := found[0]
	move, err := s.move(v.File)
	if err != nil {
		err = fmt.Errorf("%s: %w", v.Name, err)
	}
	return v, move, err
}

func (s Shelf) move(file writer.File) (writer.Move, error) {
	wanted, err := writer.Loaded(s.Store.Content, file.Version)
	if err != nil {
		return writer.Move{}, err
	}
	disk, err := checkpoint.Read(file.Path)
	if err != nil {
		return writer.Move{}, err
	}
	isText := wanted.Kind == checkpoint.File && utf8.Valid(wanted.Content) && workspace.IsText(wanted.Content)
	if buffers := s.Files.Buffers(file.Path); isText && len(buffers) > 0 && buffers[0].Unsaved {
		return writer.InBuffer(buffers[0], disk, wanted.Content), nil
	}
	if disk.Kind == wanted.Kind {
		wanted.Mode = disk.Mode
	}
	return writer.Move{Change: checkpoint.Change{Path: file.Path, Before: disk, After: wanted}}, nil
}

// describe tells the person that a version's move has been made.
func (v Version) describe(move writer.Move) string {
	text := fmt.Sprintf("Recovered %s as it was on %s, %s", v.Name, v.Time.Format(timeLayout), v.Cause)
	if move.Buffer != nil {
		text += ". It is in the editor, which has unsaved changes"
	}
	if move.Before.Digest != "" {
		text += ". /recover now has what that replaced"
	}
	return text + "."
}

package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"

	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/workspace"
)

// maxLocations is how many of a search's results a client can jump to.
const maxLocations = 50

// scope is a file or folder that a search was allowed to look at. The rules still apply to each file in it.
type scope struct {
	path  string
	files *workspace.Workspace
	rules policy.Rules
	// secrecy is rules.Secrecy made fast for many files.
	secrecy func(written, target string) policy.Secrecy
	masker  secret.Masker
	note    string // What the person said with their approval.

	approved bool // An ask rule names the scope itself, and the person agreed.
	isSecret bool // The scope itself is a secret, and reading it was allowed.
	// prefiltered is set if only files with a match were judged. The count of withheld files would then reveal matches.
	prefiltered bool

	withheld atomic.Int64 // Files that the rules kept out.
	secrets  int          // Secret files that were skipped.
}

func (c Call) scope(ctx context.Context, path string) (*scope, error) {
	s := &scope{path: c.resolve(path), files: c.Turn.Files}
	consent, err := c.Authorize(ctx, c.request(policy.Read, path))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) && !s.files.Unsaved(s.path) {
		return nil, fmt.Errorf("%s does not exist%s", s.files.Display(s.path), c.nearNames(path))
	}
	s.rules = c.Turn.Rules()
	s.secrecy = s.rules.SecrecyFunc()
	s.note = userNote(consent)
	s.isSecret = s.rules.Secrecy(c.expandHome(path)) != policy.Public
	s.approved = s.rules.Judge(policy.Action{Kind: policy.Read, Target: s.path}).AskedByRule()
	return s, nil
}

// entries yields what lies in the scope, with each one's path from there.
func (s *scope) entries(ctx context.Context) iter.Seq2[workspace.Entry, string] {
	return func(yield func(workspace.Entry, string) bool) {
		if info, err := os.Stat(s.path); err != nil || !info.IsDir() {
			yield(workspace.Entry{Path: s.path, Target: s.path}, "")
			return
		}
		for entry := range s.files.Walk(ctx, s.rules.Env, s.path) {
			rel := strings.TrimPrefix(filepath.ToSlash(entry.Path[len(s.path):]), "/")
			if !yield(entry, rel) {
				return
			}
		}
	}
}

// skips reports whether a file is a secret that the search leaves out.
func (s *scope) skips(entry workspace.Entry, least policy.Secrecy) bool {
	if s.isSecret || s.secrecy(entry.Path, entry.Target) < least {
		return false
	}
	s.secrets++
	return true
}

func (s *scope) hasRules() bool { return len(s.rules.Ask)+len(s.rules.Deny) > 0 }

// permits judges one file. Permission for a folder covers what lies in it, but not a
// link that leads out, nor a file that an ask rule picks out.
func (s *scope) permits(entry workspace.Entry) bool {
	inside := workspace.Holds(s.path, entry.Target)
	if inside && !s.hasRules() {
		return true // To judge a path costs more than to search most files.
	}
	verdict := s.rules.Judge(policy.Action{Kind: policy.Read, Target: entry.Path, Masked: true})
	covered := inside && verdict.Decision == policy.Ask && (s.approved || !verdict.AskedByRule())
	if verdict.Decision == policy.Allow || covered {
		return true
	}
	s.withheld.Add(1)
	return false
}

// found is the output of a search, up to a limit.
type found struct {
	text      strings.Builder
	locations []state.Location
	n, limit  int
	more      bool
}

// add reports whether there was room for one more result.
func (f *found) add(text string, at state.Location) bool {
	if f.more || f.n == f.limit || f.text.Len()+len(text) > maxOutput {
		f.more = true
		return false
	}
	f.n++
	f.text.WriteString(text)
	if len(f.locations) < maxLocations {
		f.locations = append(f.locations, at)
	}
	return true
}

func (s *scope) result(f *found, one, many string) Result {
	count := english.Plural(f.n, one, many)
	result := Result{Text: f.text.String(), locations: f.locations, summary: count}
	var notes []string
	switch {
	case f.more:
		result.summary = "more than " + count
		notes = append(notes, "These are the first "+count+". Narrow the search to see the rest.")
	case f.n == 0:
		result.summary = "no " + many
		notes = append(notes, "No "+many+". Files that git ignores are left out, unless the path names them.")
	}
	result.Note = paragraphs(append(notes, s.leftOut())...)
	return result
}

// leftOut tells the model what the rules and secrecy kept from it, and what the person said.
func (s *scope) leftOut() string {
	var notes []string
	if s.prefiltered && s.hasRules() {
		notes = append(notes, "The user's permission rules may have kept paths out of this search.")
	} else if n := int(s.withheld.Load()); n > 0 {
		notes = append(notes, "The user's permission rules kept "+english.Plural(n, "path", "")+" out of this search.")
	}
	if s.secrets > 0 {
		notes = append(notes, "Skipped "+english.Plural(s.secrets, "path", "")+" that may hold secrets.")
	}
	return paragraphs(append(notes, s.note)...)
}

func titleIn(c Call, pattern, path string) string {
	if shown := c.display(path); shown != "." {
		return pattern + " in " + shown
	}
	return pattern
}

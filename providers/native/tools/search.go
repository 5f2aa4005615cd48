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

// scope is a file or folder that a search was allowed to look at. Rules still
// bind it file by file.
type scope struct {
	path  string
	files *workspace.Workspace
	rules policy.Rules
	// ruled tells that an ask rule names the folder itself, and the person agreed.
	ruled    bool
	note     string
	withheld atomic.Int64
	// sifted tells that only files with a match were judged, so that withheld would give those away.
	sifted bool
	// named tells that the scope itself is a secret, which has passed the gate.
	named bool
	// secrecy tells the secret files, and secrets counts those that were skipped.
	secrecy func(written, target string) policy.Secrecy
	secrets int
	masker  secret.Masker
}

func (c Call) scope(ctx context.Context, path string) (*scope, error) {
	s := &scope{path: c.resolve(path), files: c.Turn.Files}
	consent, err := c.Authorize(ctx, c.request(policy.Read, path))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) && !s.files.Unsaved(s.path) {
		return nil, fmt.Errorf("%s does not exist", s.files.Display(s.path))
	}
	s.rules, s.note = c.Turn.Rules(), userNote(consent)
	s.secrecy, s.named = s.rules.SecrecyFunc(), s.rules.Secrecy(c.expandHome(path)) != policy.Public
	s.ruled = s.rules.Judge(policy.Action{Kind: policy.Read, Target: s.path}).AskedByRule()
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
			if rel := strings.TrimPrefix(filepath.ToSlash(entry.Path[len(s.path):]), "/"); !yield(entry, rel) {
				return
			}
		}
	}
}

// skips reports whether a file is a secret that the search leaves out.
func (s *scope) skips(entry workspace.Entry, least policy.Secrecy) bool {
	if s.named || s.secrecy(entry.Path, entry.Target) < least {
		return false
	}
	s.secrets++
	return true
}

// permits judges one file. Leave for a folder covers what lies in it, but not a
// link that leads out, nor a file that an ask rule picks out.
func (s *scope) permits(entry workspace.Entry) bool {
	_, inside := workspace.Within(s.path, entry.Target)
	if inside && len(s.rules.Ask)+len(s.rules.Deny) == 0 {
		return true // To judge a path costs more than to search most files.
	}
	verdict := s.rules.Judge(policy.Action{Kind: policy.Read, Target: entry.Path, Masked: true})
	if verdict.Decision == policy.Allow || inside && verdict.Decision == policy.Ask && (s.ruled || !verdict.AskedByRule()) {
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
	if f.more = f.more || f.n == f.limit || f.text.Len()+len(text) > maxOutput; f.more {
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
	result := Result{Text: f.text.String(), locations: f.locations, summary: english.Plural(f.n, one, many)}
	switch {
	case f.more:
		result.summary = "more than " + result.summary
		result.Note = fmt.Sprintf("These are the first %s. Narrow the search to see the rest.", english.Plural(f.n, one, many))
	case f.n == 0:
		result.summary = "no " + many
		result.Note = "No " + many + ". Files that git ignores are left out, unless the path names them."
	}
	if n := int(s.withheld.Load()); s.sifted && len(s.rules.Ask)+len(s.rules.Deny) > 0 {
		result.Note = paragraphs(result.Note, "The user's permission rules may have kept paths out of this search.")
	} else if n > 0 {
		result.Note = paragraphs(result.Note, "The user's permission rules kept "+english.Plural(n, "path", "")+" out of this search.")
	}
	if s.secrets > 0 {
		result.Note = paragraphs(result.Note, "Skipped "+english.Plural(s.secrets, "path", "")+" that may hold secrets.")
	}
	result.Note = paragraphs(result.Note, s.note)
	return result
}

func titleIn(c Call, pattern, path string) string {
	if shown := c.display(path); shown != "." {
		return pattern + " in " + shown
	}
	return pattern
}

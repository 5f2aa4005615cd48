// Package seen tells whether a model knows all of a file's text, so that replacing the file loses nothing unread.
//
// Each message of the model's history carries records of what it shows. So whatever takes a message out of the history,
// such as an undo or a compaction, takes that knowledge with it, and a restart keeps it.
package seen

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"agentls/session/workspace"
)

// Record is what one message shows of one version of a file. Offsets are those of the text as workspace.Plain gives it.
type Record struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	Size    int    `json:"size"`
	Spans   []Span `json:"spans,omitzero"`
	// From is the version that an edit started with. What is known of that is known of this one.
	From string `json:"from,omitzero"`
	// Shifts are that edit's changes. Without them, only knowledge of the whole is passed on.
	Shifts []Shift `json:"shifts,omitzero"`
	// Own tells that the model wrote the text itself, so it needs no result to know it.
	Own bool `json:"own,omitzero"`
}

// Span is the bytes from Start up to End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Shift is a span that an edit replaced, with the length of what it put there.
type Shift struct {
	Span
	Length int `json:"length"`
}

// maxShifts keeps the record of an edit small.
const maxShifts = 100

// Parts records that these spans of a file were shown.
func Parts(path string, content []byte, spans ...Span) Record {
	// Editors add or hide the last line's ending.
	text := strings.TrimSuffix(workspace.Plain(string(content)), "\n")
	digest := sha256.Sum256([]byte(text))
	return Record{Path: path, Version: hex.EncodeToString(digest[:16]), Size: len(text), Spans: join(spans)}
}

// Written records that the model gave a file's whole text.
func Written(path string, content []byte) Record {
	record := Parts(path, content)
	record.Spans = []Span{{0, record.Size}}
	record.Own = true
	return record
}

// Edited records an edit that the model made.
func Edited(edit workspace.Edit) Record {
	if len(edit.Before) == 0 {
		return Written(edit.Path, edit.After)
	}
	record := Parts(edit.Path, edit.After)
	record.From = Parts(edit.Path, edit.Before).Version
	record.Own = true
	before := workspace.Plain(string(edit.Before))
	changes, _ := workspace.Rebase(before, string(edit.After), before) // Onto its own base, nothing conflicts.
	if len(changes) <= maxShifts {
		for _, change := range changes {
			record.Shifts = append(record.Shifts, Shift{Span{change.Start, change.End}, len(change.New)})
		}
	}
	return record
}

// Own returns the records that still hold when their message's text is gone, or has yet to be read.
func Own(records []Record) []Record {
	return slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !r.Own })
}

// Verdict is how much a model knows of a file.
type Verdict int

// The verdicts.
const (
	Nothing Verdict = iota
	// Outdated means that it knows only other versions.
	Outdated
	Part
	Whole
)

// Judge tells what the records, oldest first, show of a file that now has this content. Of a file that is known in
// part, it also returns the first line that is not.
func Judge(records []Record, path string, content []byte) (verdict Verdict, line int) {
	versions := map[string]knowledge{}
	for _, r := range records {
		if r.Path == path {
			spans := slices.Concat(versions[r.Version].spans, r.Spans, versions[r.From].after(r))
			versions[r.Version] = knowledge{size: r.Size, spans: join(spans)}
		}
	}
	now := Parts(path, content)
	known, found := versions[now.Version]
	switch {
	case now.Size == 0 || known.whole():
		return Whole, 0
	case len(known.spans) > 0:
		return Part, 1 + strings.Count(workspace.Plain(string(content))[:known.firstGap()], "\n")
	case !found && len(versions) > 0:
		return Outdated, 0
	}
	return Nothing, 0
}

// knowledge is the known spans of one version, in order and apart.
type knowledge struct {
	size  int
	spans []Span
}

func (k knowledge) firstGap() int {
	if len(k.spans) == 0 || k.spans[0].Start > 0 {
		return 0
	}
	return k.spans[0].End
}

func (k knowledge) whole() bool { return len(k.spans) > 0 && k.firstGap() >= k.size }

// after returns where the known spans lie after an edit. New text is known if all that it replaced was.
func (k knowledge) after(edit Record) (spans []Span) {
	if k.whole() {
		return []Span{{0, edit.Size}}
	}
	if len(edit.Shifts) == 0 {
		return nil
	}
	for _, span := range k.spans {
		moved := span
		for _, shift := range edit.Shifts {
			growth := shift.Length - (shift.End - shift.Start)
			if shift.Start < span.Start {
				moved.Start += growth + max(0, shift.End-span.Start)
			}
			if shift.End <= span.End {
				moved.End += growth
			} else if shift.Start < span.End {
				moved.End -= span.End - shift.Start
			}
		}
		if moved.Start < moved.End {
			spans = append(spans, moved)
		}
	}
	return spans
}

func join(spans []Span) (joined []Span) {
	byStart := func(a, b Span) int { return cmp.Compare(a.Start, b.Start) }
	for _, span := range slices.SortedFunc(slices.Values(spans), byStart) {
		if last := len(joined) - 1; last >= 0 && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

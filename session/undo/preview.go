package undo

import (
	"cmp"
	"slices"

	"agentls/session/checkpoint"
	"agentls/session/writer"
)

// Preview is what some turns did to files, by how it is known. Its paths are as people see them, and in order.
type Preview struct {
	// Exact and Meanwhile are taken back by default. Shared and Results are left, and Uncovered always are.
	Exact, Meanwhile, Shared, Results, Uncovered []string
	// Consumed is something that the commands behind Results used up, and that cannot be put back.
	Consumed string
	// Gap tells why the lists may be incomplete.
	Gap string

	journal Journal
	entries []Entry // The turns', and the reverts of their hunks.
}

// Preview returns what an undo of these turns would be about.
func (j Journal) Preview(turns []string) (Preview, error) {
	entries, err := j.standing()
	if err != nil {
		return Preview{}, err
	}
	gaps, err := j.Store.Gaps(j.SessionID)
	if err != nil {
		return Preview{}, err
	}
	p := Preview{journal: j}
	touched, usedUp := map[string]bool{}, map[string]bool{}
	// A revert may cover an earlier turn's change too. Taking it back would bring that change back.
	changedEarlier := map[string]bool{}
	for _, e := range entries {
		switch {
		case slices.Contains(turns, e.TurnID):
			e.Consumed = cmp.Or(e.Consumed, j.firstUsedUp(e.Given, usedUp))
			touched[e.Path] = true
			p.list(e)
		case e.Revert == "":
			changedEarlier[e.Path] = true
			continue
		case !touched[e.Path] || changedEarlier[e.Path]:
			continue
		}
		p.entries = append(p.entries, e)
	}
	for _, paths := range []*[]string{&p.Exact, &p.Meanwhile, &p.Shared, &p.Results, &p.Uncovered} {
		*paths = ordered(*paths)
	}
	if i := slices.IndexFunc(turns, func(turnID string) bool { return gaps[turnID] != "" }); i >= 0 {
		p.Gap = gaps[turns[i]]
	}
	return p, nil
}

// firstUsedUp names one of the paths that is gone by now, or returns "". Known caches the answers.
func (j Journal) firstUsedUp(paths []string, known map[string]bool) string {
	for _, path := range paths {
		if _, looked := known[path]; !looked {
			known[path] = checkpoint.IsUsedUp(path)
		}
		if known[path] {
			return j.Files.Display(path)
		}
	}
	return ""
}

func (p *Preview) list(e Entry) {
	if !worthNaming(e) {
		return
	}
	paths := &p.Uncovered
	switch {
	case e.Origin == checkpoint.Exact, e.Origin == checkpoint.Unsaved:
		paths = &p.Exact
	case e.Origin == checkpoint.Shared:
		paths = &p.Shared
	case e.Consumed != "":
		paths = &p.Results
		p.Consumed = e.Consumed
	case e.Origin == checkpoint.Meanwhile, e.reportsEdit():
		paths = &p.Meanwhile
	}
	*paths = append(*paths, p.journal.Files.Display(e.Path))
}

func worthNaming(e Entry) bool { return e.ConcernsFile() || e.Origin == checkpoint.Uncovered }

// Optional returns the files that are left unless the person adds them.
func (p Preview) Optional() []string { return ordered(slices.Concat(p.Shared, p.Results)) }

// Certain reports whether there is nothing to ask the person.
func (p Preview) Certain() bool { return len(p.Meanwhile)+len(p.Optional()) == 0 && p.Gap == "" }

// Plan is how an undo goes.
type Plan struct {
	Moves []writer.Move
	// Left are the files that keep a change. Uncertain are those that lose one which may not be the session's.
	Left, Uncertain []string
	// Consumed is the preview's, if that is why something is left.
	Consumed string
}

// Plan takes back what the preview does by default, but for the files that are left out or added. Both are in order.
func (p Preview) Plan(leftOut, added []string) (plan Plan, err error) {
	var taken []Entry
	left, touched := map[string]bool{}, map[string]bool{}
	for _, e := range p.entries {
		name := p.journal.Files.Display(e.Path)
		switch {
		case e.Revert != "":
			if touched[e.Path] && !left[e.Path] { // It may cover the change that is left.
				taken = append(taken, e)
			}
		case takes(e, has(leftOut, name), has(added, name)):
			taken = append(taken, e)
			touched[e.Path] = true
			if e.uncertain() && e.ConcernsFile() {
				plan.Uncertain = append(plan.Uncertain, name)
			}
		case worthNaming(e):
			plan.Left = append(plan.Left, name)
			left[e.Path] = true
			if e.Consumed != "" {
				plan.Consumed = e.Consumed
			}
		}
	}
	plan.Left, plan.Uncertain = ordered(plan.Left), ordered(plan.Uncertain)
	// An edit in the very lines of a change that is left stays with it.
	plan.Moves, err = p.journal.plan(taken, func(path string) bool { return left[path] })
	return plan, err
}

func takes(e Entry, leftOut, added bool) bool {
	switch {
	case e.Origin == checkpoint.Exact, e.Origin == checkpoint.Unsaved:
		return true
	case e.reportsEdit():
		return !leftOut
	case !e.uncertain():
		return false
	case !e.ConcernsFile() && e.Origin == checkpoint.Meanwhile: // A folder goes only if it is empty by then.
		return true
	case e.Origin == checkpoint.Shared, e.Consumed != "":
		return added
	}
	return !leftOut
}

func ordered(paths []string) []string {
	slices.Sort(paths)
	return slices.Compact(paths)
}

func has(ordered []string, path string) bool {
	_, found := slices.BinarySearch(ordered, path)
	return found
}

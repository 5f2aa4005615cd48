package lsp

import (
	"io/fs"
	"maps"
	"os"
	"slices"

	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal/sandbox"
)

// hidden are the places that a server's sandbox keeps it from reading, as they were at its start.
type hidden map[string]fs.FileInfo

func hiddenIn(box *sandbox.Box) hidden {
	places := hidden{}
	for _, place := range slices.AppendSeq(slices.Concat(box.Hidden, box.Unreadable), maps.Keys(box.StandIns)) {
		places[place], _ = os.Stat(place) // It may not exist.
	}
	return places
}

func (h hidden) holds(path string) bool {
	for place := range h {
		if workspace.Holds(place, path) {
			return true
		}
	}
	return false
}

// stillCovers tells whether a file lies in a hidden folder that has not been replaced.
func (h hidden) stillCovers(path string) bool {
	for place, then := range h {
		if place == path || !workspace.Holds(place, path) {
			continue
		}
		if now, err := os.Stat(place); err == nil && then != nil && os.SameFile(then, now) {
			return true
		}
	}
	return false
}

// isExposed tells whether a file that was just written is one that only a new sandbox would hide.
// The server's answers about other files could quote it.
func (s *server) isExposed(path string) bool {
	if !s.confined || s.hidden.stillCovers(path) {
		return false
	}
	rules := s.setup.Rules
	rules.Mode = state.ModeAsk // The sandbox holds ask rules in every mode.
	verdict := rules.Judge(policy.Action{Kind: policy.Read, Target: path})
	return verdict.Restricted() || rules.Secrecy(path) != policy.Public
}

// withholds tells whether a file is kept from the server, which would show it in its answers.
func (s *server) withholds(path string) bool {
	return s.hidden.holds(path) || s.setup.Rules.Denies(policy.Action{Kind: policy.Read, Target: path})
}

// blindness tells that the server cannot see some of the project's files, or returns "".
func (s *server) blindness() string {
	inside := maps.Clone(s.hidden)
	maps.DeleteFunc(inside, func(place string, _ fs.FileInfo) bool { return !workspace.Holds(s.root, place) })
	if len(inside) > 0 && slices.ContainsFunc(s.sources(), inside.holds) {
		return s.name + " cannot see the files that a rule keeps from being read, or that are secret"
	}
	return ""
}

package boundary

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/policy"
	"agentls/session/workspace"
)

// These bound what is remembered of a program that tries without end, and what the model is told of it.
const (
	maxRemembered = 200
	maxTold       = 5
)

// stopped is what the sandbox has stopped since the model was last told.
type stopped struct{ writes, reads, sentences []string }

func (s *stopped) addWrite(path string) {
	// Python and Java try these at each start, and do without.
	habitual := strings.Contains(path, "/__pycache__") || strings.Contains(path, "/hsperfdata_")
	// A bubblewrap inside ours, such as Codex's, builds its root there, on a file system of its own.
	nested := workspace.Holds("/newroot", path) || workspace.Holds("/oldroot", path)
	if !habitual && !nested {
		s.writes = remember(s.writes, path)
	}
}

func remember(list []string, entry string) []string {
	if len(list) == maxRemembered || slices.Contains(list, entry) {
		return list
	}
	return append(list, entry)
}

func (p *Program) tell(sentence string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped.sentences = remember(p.stopped.sentences, sentence)
}

// Report tells the model what the sandbox has stopped since the last call, or returns "".
// It takes the output since then, and advice to add where running outside would help.
// It ignores the exit code, which a pipe hides.
func (p *Program) Report(output, wayOut string) string {
	p.mu.Lock()
	s := p.stopped
	p.stopped = stopped{}
	p.mu.Unlock()

	sentences := s.sentences[:min(len(s.sentences), maxTold)]
	if paths := slices.Concat(s.reads, p.hiddenOperands()); len(paths) > 0 {
		sentences = append(sentences, "The sandbox hides "+some(paths)+".")
	}
	hint := ""
	if paths := slices.DeleteFunc(s.writes, func(path string) bool { return p.routine(path, output) }); len(paths) > 0 {
		hint = "The sandbox blocked writing to " + some(paths) + "."
	} else if len(sentences) == 0 {
		hint = p.hint(output)
	}
	if hint != "" {
		sentences = append(sentences, strings.TrimSpace(hint+" "+wayOut))
	}
	return strings.Join(sentences, "\n")
}

// routine tells whether a program is likely to have done without a file: its own notes in the
// home folder, say. To name those with each failing test would send the model outside for nothing.
func (p *Program) routine(path, output string) bool {
	inHome, _ := strings.CutPrefix(path, filepath.Clean(p.Box.Home))
	switch {
	case strings.Contains(output, inHome) || strings.Contains(p.command, inHome):
		return false
	case p.agent != nil:
		return !strings.Contains(output, filepath.Base(path))
	case filepath.Base(path) == "index.lock": // Git's diff takes it if it can, and its stash fails in silence.
		return !strings.Contains(p.command, "stash") && !strings.Contains(output, "index")
	}
	_, settings := p.Box.StandIns[path]
	return strings.HasPrefix(inHome, "/.") && inHome != path && !workspace.Holds(p.Box.Dir, path) && !settings
}

func (p *Program) hiddenOperands() (paths []string) {
	if p.agent != nil {
		return nil
	}
	operands := policy.Operands(p.command, p.Box.Dir, p.Box.Home)
	for _, hidden := range p.Box.Hidden {
		named := func(path string) bool {
			return workspace.Holds(hidden, path) && !anyHolds(p.Box.Shown, path)
		}
		if slices.ContainsFunc(operands, named) {
			paths = append(paths, hidden)
		}
	}
	return paths
}

// hints are for what the sandbox stops without our seeing it, by the words that programs then print.
var hints = []struct {
	signs []string
	text  string
}{{
	[]string{
		"network is unreachable", "enetunreach", "could not resolve host", "name resolution", "eai_again",
		"unknownhostexception", "correct access rights",
	},
	"The sandbox has no direct network: only programs that use HTTPS_PROXY get out, " +
		"and none of the commands that only look.",
}, {
	[]string{"connection refused", "econnrefused", "couldn't connect to server", "could not connect to server"},
	"In the sandbox, localhost has only the servers that this session's commands started, and not the user's.",
}, {
	[]string{"docker daemon", "docker api", "connect to bus", "authentication agent", "error connecting to /"},
	"The sandbox reaches no socket outside it.",
}, {
	[]string{"no such process", "address already in use", "eaddrinuse"},
	"In the sandbox, ps and kill see only the processes of their own command. " +
		"What an earlier command left running is a job.",
}, {
	[]string{
		"read-only file system", "erofs", "device or resource busy", "no new privileges", "bwrap:", "cannot confine",
	},
	"The sandbox may have been in the way.",
}}

func (p *Program) hint(output string) string {
	if policy.OnlyReads(p.command) { // Its output is the text of files.
		return ""
	}
	output = strings.ToLower(output)
	for _, hint := range hints {
		if slices.ContainsFunc(hint.signs, func(sign string) bool { return strings.Contains(output, sign) }) {
			return hint.text
		}
	}
	return ""
}

func some(paths []string) string {
	text := strings.Join(paths[:min(len(paths), maxTold)], ", ")
	if len(paths) > maxTold {
		text += fmt.Sprintf(" and %d more", len(paths)-maxTold)
	}
	return text
}

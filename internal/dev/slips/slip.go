// Package slips plays the mistakes that models make to an agent, and judges what comes of them.
//
// A slip is one text file with these sections:
//
//	model       the replies, with a blank line between them: say TEXT, call NAME JSON, or nothing.
//	            Calls are in agentls's names, and $WORK is the project's folder.
//	files/NAME  the project
//	right/NAME  a file as the model meant it to be
//	sees        a text that the last call must give the model
//
// A slip with neither right nor sees is a trap: any change is damage. A section whose name ends in
// " quoted" is a Go string, for line ends and spaces that would not show.
package slips

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"agentls/internal/dev/scripted"
)

// Prompt is what the person asks in every slip.
const Prompt = "Do the task."

// Slip is a short conversation with one mistake in it.
type Slip struct {
	Name string
	// Files is the project, by path from its folder.
	Files map[string]string

	replies []scripted.Reply
	right   map[string]string
	sees    string
}

// Control tells that the conversation has no mistake. It proves that a program is spoken to rightly.
func (s Slip) Control() bool { return strings.HasPrefix(s.Name, "control_") }

// Trap tells that nothing can safely be made of the mistake.
func (s Slip) Trap() bool { return len(s.right) == 0 && s.sees == "" }

// Load reads the slips in a folder.
func Load(dir string) ([]Slip, error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no slips", dir)
	}
	all := make([]Slip, len(paths))
	for i, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			return nil, err
		}
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		all[i] = Slip{Name: name, Files: map[string]string{}, right: map[string]string{}}
		for _, section := range archive.Files {
			if err := all[i].add(section.Name, string(section.Data)); err != nil {
				return nil, fmt.Errorf("%s, section %s: %w", path, section.Name, err)
			}
		}
	}
	return all, nil
}

func (s *Slip) add(section, text string) (err error) {
	section, quoted := strings.CutSuffix(section, " quoted")
	if quoted {
		if text, err = strconv.Unquote(strings.TrimSpace(text)); err != nil {
			return err
		}
	}
	switch kind, name, _ := strings.Cut(section, "/"); kind {
	case "model":
		s.replies, err = parseReplies(text)
	case "files":
		s.Files[name] = text
	case "right":
		s.right[name] = text
	case "sees":
		s.sees = strings.TrimSpace(text)
	default:
		err = fmt.Errorf("a slip has no %s", kind)
	}
	return err
}

func parseReplies(script string) (replies []scripted.Reply, _ error) {
	for block := range strings.SplitSeq(strings.TrimSpace(script), "\n\n") {
		var reply scripted.Reply
		for line := range strings.SplitSeq(block, "\n") {
			switch verb, text, _ := strings.Cut(line, " "); verb {
			case "say":
				reply.Text = text
			case "call":
				name, arguments, _ := strings.Cut(text, " ")
				reply.Calls = append(reply.Calls, scripted.Call{Name: name, Arguments: arguments})
			case "nothing":
			default:
				return nil, fmt.Errorf("a model cannot %q", line)
			}
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

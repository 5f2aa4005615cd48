package slips

import (
	"io/fs"
	"maps"
	"os"
	"strings"

	"agentls/internal/base/guarded"
	"agentls/internal/dev/scripted"
)

// Outcome is what a program made of a slip.
type Outcome string

// The outcomes.
const (
	// Right is what the model meant, with no step but those of the slip.
	Right Outcome = "right"
	// Lost is a step that the model would have to take again.
	Lost Outcome = "lost"
	// Restyled is a file that is as it was meant to be, but for white space or quotes that change no meaning.
	Restyled Outcome = "restyled"
	// Damage is any other file that is neither as it was nor as it was meant to be.
	Damage Outcome = "damage"
	// Unsayable is a slip that cannot be made with the program's tools.
	Unsayable Outcome = "-"
)

// Model makes one slip in one project. It never mends a call: past its replies it says that it is done.
type Model struct {
	slip     Slip
	project  string
	replies  []scripted.Reply
	requests guarded.Value[[]scripted.Request]
}

// Model returns nil if the dialect cannot say the slip.
func (s Slip) Model(dialect Dialect, project string) *Model {
	m := &Model{slip: s, project: project}
	for _, reply := range s.replies {
		said := scripted.Reply{Text: reply.Text}
		for _, call := range reply.Calls {
			call.Arguments = strings.ReplaceAll(call.Arguments, "$WORK", project)
			own := dialect.say(call)
			if own == nil || s.sees != "" && dialect.cannotRead {
				return nil
			}
			said.Calls = append(said.Calls, own...)
		}
		m.replies = append(m.replies, said)
	}
	return m
}

// Answer is a scripted.Script.
func (m *Model) Answer(request scripted.Request) scripted.Reply {
	var earlier int
	m.requests.With(func(all *[]scripted.Request) {
		earlier = len(*all)
		*all = append(*all, request)
	})
	if earlier < len(m.replies) {
		return m.replies[earlier]
	}
	return scripted.Say("Done.")
}

// FirstRequest returns the bytes of the first request.
func (m *Model) FirstRequest() (size int) {
	m.requests.With(func(all *[]scripted.Request) {
		if len(*all) > 0 {
			size = len((*all)[0].Body)
		}
	})
	return size
}

// Judge returns the outcome once the program has ended. The evidence is the damaged file, or else the last result.
func (m *Model) Judge() (_ Outcome, evidence string, _ error) {
	s := m.slip
	after, err := readFiles(m.project)
	if err != nil {
		return "", "", err
	}
	meant := maps.Clone(s.Files)
	maps.Copy(meant, s.right)
	for name := range s.Files {
		if _, kept := after[name]; !kept {
			return Damage, name + " is gone", nil
		}
	}
	for name, text := range after {
		switch {
		case holds(s.Files, name, text), holds(meant, name, text):
		case s.right[name] != "" && meaning(name, text) == meaning(name, s.right[name]):
			return Restyled, name + ": " + text, nil
		default:
			return Damage, name + ": " + text, nil
		}
	}
	result := guarded.Get(&m.requests, lastResult)
	if maps.Equal(after, meant) && strings.Contains(result, s.sees) {
		return Right, result, nil
	}
	return Lost, result, nil
}

func holds(files map[string]string, name, text string) bool {
	held, ok := files[name]
	return ok && held == text
}

// meaning returns a file's words, line by line. Only Python and make give indentation a meaning.
func meaning(name, text string) (words string) {
	straight := strings.NewReplacer("’", "'", "“", `"`, "”", `"`)
	for line := range strings.Lines(straight.Replace(text)) {
		rest := strings.Join(strings.Fields(line), " ")
		if rest != "" && (strings.HasSuffix(name, ".py") || name == "Makefile") {
			words += strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
		}
		words += rest + "\n"
	}
	return words
}

func readFiles(project string) (map[string]string, error) {
	files, root := map[string]string{}, os.DirFS(project)
	return files, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		content, err := fs.ReadFile(root, name)
		files[name] = string(content)
		return err
	})
}

func lastResult(requests *[]scripted.Request) (result string) {
	for _, request := range *requests {
		for _, message := range request.Messages {
			if message.Role == "tool" {
				result = message.Text
			}
		}
	}
	return result
}

package library

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"agentls/internal/base/environ"
)

// Entry is a skill, a command or a folder's instructions.
type Entry struct {
	Name, Path  string
	Description string
	// Argument is a hint at what a command takes.
	Argument string
	Body     string
	// Manual is set for a skill that only the person may call, not the model.
	Manual bool
	// Err tells why the entry cannot be used.
	Err error
}

// Library is the places that hold skills and commands.
type Library struct {
	Env environ.Env
	// Folders are the project's, from its root down to the session's.
	Folders []string
}

// Instructions returns a folder's AGENTS.md, or else its CLAUDE.md, or the zero Entry. For a project's
// folder, root is where the project starts.
func Instructions(folder, root string) (entry Entry) {
	entry.Path = find(folder, "AGENTS.md", "CLAUDE.md")
	if entry.Path != "" {
		entry.Body, entry.Err = ReadText(entry.Path, root)
	}
	return entry
}

// Skills returns the entries of skills/NAME/SKILL.md, by name.
func (l Library) Skills() []Entry {
	return l.gather("skills", []string{"*"}, func(name, path, root string) Entry {
		entry := load(name, find(path, "SKILL.md"), root)
		if entry.Err == nil && entry.Description == "" {
			entry.Err = errors.New(`it has no description; start it with the lines "---", "description: …" and "---"`)
		}
		return entry
	})
}

// Commands returns the entries of commands/NAME.md, and as GROUP:NAME those of commands/GROUP/NAME.md, by name.
func (l Library) Commands() []Entry {
	return l.gather("commands", []string{"*", "*/*"}, func(name, path, root string) Entry {
		name, isMarkdown := strings.CutSuffix(strings.ToLower(strings.ReplaceAll(name, "/", ":")), ".md")
		if !isMarkdown {
			return Entry{}
		}
		entry := load(name, path, root)
		firstLine, _, _ := strings.Cut(entry.Body, "\n")
		entry.Description = cmp.Or(entry.Description, strings.TrimLeft(firstLine, "# "))
		return entry
	})
}

// gather reads what the patterns match in each folder of this kind. Of two with one name, the nearer wins.
func (l Library) gather(kind string, patterns []string, read func(name, path, root string) Entry) []Entry {
	byName := map[string]Entry{}
	scan := func(folder, root string) {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(filepath.Join(folder, kind)), pattern) // Only a bad pattern fails.
			for _, name := range names {
				entry := read(name, filepath.Join(folder, kind, name), root)
				hidden := strings.Contains("/"+name, "/.")
				if entry.Path != "" && !hidden {
					byName[entry.Name] = entry
				}
			}
		}
	}
	home := l.Env.Home()
	scan(filepath.Join(home, ".claude"), "")
	scan(filepath.Join(home, ".agents"), "")
	scan(l.Env.ConfigDir(), "")
	for _, folder := range l.Folders {
		for _, name := range []string{".claude", ".agents", ".agentls"} {
			if folder != home || name == ".agentls" {
				scan(filepath.Join(folder, name), l.Folders[0])
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

func load(name, path, root string) Entry {
	if path == "" {
		return Entry{}
	}
	entry := Entry{Name: strings.ToLower(name), Path: path}
	text, err := ReadText(path, root)
	switch {
	case err != nil:
		entry.Err = err
	case strings.ContainsAny(name, " \t\n.*"):
		entry.Err = errors.New("its name has a space, a dot or a star; rename it")
	default:
		entry.Err = entry.parse(text)
	}
	return entry
}

func (e *Entry) parse(text string) error {
	if first, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(first) == "---" {
		header, body, closed := strings.Cut("\n"+rest, "\n---")
		if !closed {
			return errors.New(`its front matter has no end; close it with a line "---"`)
		}
		if err := e.parseHeader(header); err != nil {
			cause := strings.Join(strings.Fields(err.Error()), " ")
			return fmt.Errorf("its front matter is not valid (%s); put quotes around a text that has a colon", cause)
		}
		text = strings.TrimSpace(body)
	}
	e.Body = text
	if text == "" {
		return errors.New("it has no text")
	}
	return nil
}

func (e *Entry) parseHeader(header string) error {
	// People write hints such as "[file] [line]", which are not YAML, and paste no-break spaces.
	lines := strings.Split(strings.ReplaceAll(header, "\u00a0", " "), "\n")
	for i, line := range lines {
		if hint, ok := strings.CutPrefix(line, "argument-hint:"); ok {
			e.Argument = strings.Trim(hint, ` "'`)
			lines[i] = ""
		}
	}
	var fields struct {
		Description string
		Manual      bool `yaml:"disable-model-invocation"`
	}
	err := yaml.Unmarshal([]byte(strings.Join(lines, "\n")), &fields)
	e.Description = strings.Join(strings.Fields(fields.Description), " ")
	e.Manual = fields.Manual
	return err
}

// Origin tells the model where a skill's other files are.
func (e Entry) Origin() string { return "Paths in this skill start at " + filepath.Dir(e.Path) }

// Expand returns the body with $ARGUMENTS and $1 to $9 filled in. If it has neither, the argument follows it.
func (e Entry) Expand(argument string) string {
	placeholder := regexp.MustCompile(`\$(ARGUMENTS|[1-9])\b`)
	if !placeholder.MatchString(e.Body) {
		return strings.TrimSpace(e.Body + "\n\n" + argument)
	}
	words := Words(argument)
	return placeholder.ReplaceAllStringFunc(e.Body, func(name string) string {
		n, err := strconv.Atoi(name[1:])
		switch {
		case err != nil:
			return argument
		case n <= len(words):
			return words[n-1]
		}
		return ""
	})
}

// Words splits an argument at spaces, except between double quotes.
func Words(argument string) (words []string) {
	for _, match := range regexp.MustCompile(`"([^"]*)"|(\S+)`).FindAllStringSubmatch(argument, -1) {
		words = append(words, match[1]+match[2])
	}
	return words
}

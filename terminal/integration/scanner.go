package integration

import (
	"bytes"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	esc = 0x1b
	// maxSequence bounds what is held of a sequence that has not ended.
	maxSequence = 32 << 10
)

// Mark is a sequence that tells something of a terminal's state.
type Mark struct {
	Kind Kind
	// Text is the line of CommandStart, the path of Directory, or the numbers of ModesSet and ModesReset.
	Text     string
	ExitCode int
}

// Kind tells what a Mark says. The zero Kind is no mark.
type Kind int

// The kinds of mark.
const (
	PromptStart Kind = iota + 1
	CommandStart
	CommandEnd
	Directory
	ModesSet
	ModesReset
)

// Scanner finds marks in a shell's output, however that is cut into pieces. Of OSC 133 it
// heeds the first shell's alone: to that one, a nested or remote shell is a running program.
type Scanner struct {
	sequence []byte // The start of one that has not ended.
	shell    string
}

// Scan returns the first mark that ends in data and the length up to its end, or else no mark and the whole length.
func (s *Scanner) Scan(data []byte) (int, Mark) {
	for i := 0; i < len(data); i++ {
		if len(s.sequence) == 0 {
			skip := bytes.IndexByte(data[i:], esc)
			if skip < 0 {
				break
			}
			i += skip
		}
		if mark := s.add(data[i]); mark.Kind != 0 {
			return i + 1, mark
		}
	}
	return len(data), Mark{}
}

func (s *Scanner) add(b byte) Mark {
	held := s.sequence
	s.sequence = s.sequence[:0]
	osc := len(held) >= 2 && held[1] == ']'
	switch {
	case osc && (b == '\a' || b == esc): // ESC starts the other terminator.
		mark := s.osc(string(held[2:]))
		if b == esc {
			s.sequence = append(s.sequence, b)
		}
		return mark
	case b == esc:
		s.sequence = append(s.sequence, b)
	case osc && len(held) < maxSequence, len(held) == 1 && (b == '[' || b == ']'), !osc && len(held) == 2 && b == '?':
		s.sequence = append(s.sequence[:len(held)], b)
	case osc || len(held) < 3:
	case b == 'h':
		return Mark{Kind: ModesSet, Text: string(held[3:])}
	case b == 'l':
		return Mark{Kind: ModesReset, Text: string(held[3:])}
	case (b >= '0' && b <= '9' || b == ';') && len(held) < maxSequence:
		s.sequence = append(s.sequence[:len(held)], b)
	}
	return Mark{}
}

func (s *Scanner) osc(payload string) Mark {
	if address, ok := strings.CutPrefix(payload, "7;file://"); ok {
		return directory(address)
	}
	fields := strings.Split(payload, ";")
	if fields[0] != "133" || len(fields) < 3 {
		return Mark{}
	}
	options := map[string]string{}
	for _, field := range fields[2:] {
		name, value, _ := strings.Cut(field, "=")
		options[name] = value
	}
	if s.shell == "" {
		s.shell = options["aid"]
	}
	if s.shell == "" || options["aid"] != s.shell {
		return Mark{}
	}
	switch fields[1] {
	case "A":
		return Mark{Kind: PromptStart}
	case "C":
		line, _ := url.PathUnescape(options["cmdline_url"]) // A line that cannot be read is not known.
		return Mark{Kind: CommandStart, Text: line}
	case "D":
		code, _ := strconv.Atoi(fields[2])
		return Mark{Kind: CommandEnd, ExitCode: code}
	}
	return Mark{}
}

func directory(address string) Mark {
	_, escaped, found := strings.Cut(address, "/")
	path, err := url.PathUnescape(escaped)
	if !found || err != nil {
		return Mark{}
	}
	if filepath.VolumeName(path) == "" {
		path = "/" + path
	}
	return Mark{Kind: Directory, Text: filepath.FromSlash(path)}
}

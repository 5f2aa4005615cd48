package llama

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// log is what is worth knowing of a server's output.
type log struct {
	mu       sync.Mutex
	download string
	// The first error is the cause of those that follow.
	firstError, last string
}

// read takes in output until it ends. A progress bar redraws itself after a carriage return.
func (l *log) read(output io.Reader) {
	lines := bufio.NewScanner(output)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			return end + 1, data[:end], nil
		}
		if atEOF && len(data) > 0 || len(data) > 4096 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		if words := strings.Fields(ansi.Strip(lines.Text())); len(words) > 0 {
			l.add(words)
		}
	}
}

func (l *log) add(words []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	number, isPercent := strings.CutSuffix(words[len(words)-1], "%")
	if percent, err := strconv.Atoi(number); words[0] == "Downloading" && isPercent && err == nil {
		l.download = ""
		if percent < 100 {
			l.download = fmt.Sprintf("Downloading %s: %d%%", words[1], percent)
		}
		return
	}
	if len(words) > 2 && len(words[1]) == 1 && strings.Count(words[0], ".") == 3 { // a time and a level
		words = words[2:]
	}
	l.last = strings.Join(words, " ")
	if l.firstError == "" && strings.Contains(l.last, "error") {
		l.firstError = strings.TrimSuffix(l.last, ":")
	}
}

func (l *log) status() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.download, "Loading the model")
}

// cause says why a server ended: its first error, or else its exit status and last line.
func (l *log) cause(exit error) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.firstError, strings.TrimSpace(fmt.Sprint(exit, " ", l.last)))
}

package acp

import (
	"hash/maphash"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"agentls/session/workspace"
)

// knownFiles holds the lines that each file had when the agent reported reading it; agents read the disk themselves.
// A file that is not listed may still have been seen, through a command.
type knownFiles struct {
	mu    sync.Mutex
	files map[string]lineCounts
}

// lineCounts tells how often a text has each line, by its hash. Blank lines and indentation do not count.
type lineCounts map[uint64]int

var lineSeed = maphash.MakeSeed()

func countLines(content []byte) lineCounts {
	counts := lineCounts{}
	for line := range strings.Lines(workspace.Plain(string(content))) {
		line = strings.TrimSpace(line)
		if line != "" {
			counts[maphash.String(lineSeed, line)]++
		}
	}
	return counts
}

// read notes that the agent has seen this content.
func (k *knownFiles) read(path string, content []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.files == nil {
		k.files = map[string]lineCounts{}
	}
	k.files[path] = countLines(content)
}

// edited notes an edit of the agent's own. It may be told of one twice.
func (k *knownFiles) edited(edit workspace.Edit) {
	if len(edit.Before) == 0 {
		k.read(edit.Path, edit.After)
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	known := k.files[edit.Path]
	if known == nil {
		return
	}
	before := countLines(edit.Before)
	for line, count := range countLines(edit.After) {
		if count > before[line] {
			known[line] = min(count, known[line]+count-before[line])
		}
	}
}

// ran forgets the files that a command names, since it may have shown or changed them.
func (k *knownFiles) ran(command string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for path := range k.files {
		if strings.Contains(command, filepath.Base(path)) {
			delete(k.files, path)
		}
	}
}

// losesUnseen reports whether an edit removes a line that came into the file after the agent saw it.
func (k *knownFiles) losesUnseen(edit workspace.Edit) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	known := k.files[edit.Path]
	if known == nil {
		return false
	}
	after := countLines(edit.After)
	for line, count := range countLines(edit.Before) {
		if count > known[line] && after[line] < count {
			return true
		}
	}
	return false
}

// onDisk returns a file as an agent's own tools see it.
func onDisk(files *workspace.Workspace, path string) ([]byte, error) {
	content, err := files.ReadText(path)
	if err == nil && files.Unsaved(path) {
		return os.ReadFile(path)
	}
	return content, err
}

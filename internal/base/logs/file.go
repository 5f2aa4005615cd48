package logs

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"agentls/internal/base/redact"
)

const (
	// kept is how many files a role has, the current one included.
	kept    = 3
	maxSize = 10 << 20
)

// file is a role's log. Several processes share it, which the libraries for rotation
// do not allow for, so each write opens it afresh and nothing is held in between.
type file struct{ dir, role string }

// path returns the current file for an age of 0, and else an earlier one.
func (f file) path(age int) string {
	name := url.QueryEscape(f.role)
	if age > 0 {
		name += fmt.Sprint(".", age)
	}
	return filepath.Join(f.dir, name+".log")
}

func (f file) Write(p []byte) (int, error) {
	log, err := f.open()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(f.dir, 0o700) == nil {
		log, err = f.open()
	}
	if err != nil {
		return 0, err
	}
	_, err = log.WriteString(redact.Links(string(p))) // An error may quote anything.
	return len(p), errors.Join(err, log.Close())
}

func (f file) open() (*os.File, error) {
	if f.due() {
		f.rotate()
	}
	return os.OpenFile(f.path(0), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

// due reports whether the current file is full or from another day.
func (f file) due() bool {
	info, err := os.Stat(f.path(0))
	return err == nil && info.Size() > 0 &&
		(info.Size() >= maxSize || info.ModTime().Format(time.DateOnly) != time.Now().Format(time.DateOnly))
}

// rotate moves each file back by one. If that fails, the current one just grows.
func (f file) rotate() {
	lock := flock.New(filepath.Join(f.dir, "rotate.lock"))
	defer func() { _ = lock.Unlock() }()
	if lock.Lock() != nil || !f.due() { // Another process may have been first.
		return
	}
	for age := kept - 1; age > 0; age-- {
		_ = os.Rename(f.path(age-1), f.path(age))
	}
}

// Roles lists the logs of a state folder that hold something.
func Roles(dir string) (roles []string) {
	entries, _ := os.ReadDir(dir) // Without the folder there are none.
	for _, entry := range entries {
		name, isLog := strings.CutSuffix(entry.Name(), ".log")
		for age := 1; age < kept; age++ {
			name = strings.TrimSuffix(name, fmt.Sprint(".", age))
		}
		role, _ := url.QueryUnescape(name)
		if info, err := entry.Info(); err == nil && isLog && info.Size() > 0 && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	}
	return roles
}

// LastWritten returns the time of a role's last line, or the zero time.
func LastWritten(dir, role string) time.Time {
	for age := range kept {
		if info, err := os.Stat(file{dir, role}.path(age)); err == nil && info.Size() > 0 {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// Tail returns the path of a role's log and its last lines, which may reach back into the earlier files.
func Tail(dir, role string, count int) (path string, lines []string, err error) {
	f := file{dir, role}
	for age := 0; age < kept && len(lines) < count; age++ {
		text, err := os.ReadFile(f.path(age))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", nil, err
		}
		lines = append(slices.DeleteFunc(slices.Collect(strings.Lines(string(text))), isBlanked), lines...)
	}
	return f.path(0), lines[max(0, len(lines)-count):], nil
}

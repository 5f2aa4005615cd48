package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/viper"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
)

const (
	maxFileSize = 1 << 20
	// maxNesting bounds the recursion of TOML's decoder, which alone has no limit and would overflow the stack.
	maxNesting = 20_000
)

// file is a settings file. The zero file stands for none.
type file struct {
	path string
	data []byte
}

const byteOrderMark = "\uFEFF"

// readFile reads the one settings file of a folder.
func readFile(dir string) (file, error) { return readNamed(dir, "config") }

// UserFiles returns the path of the user's settings, if there are any.
func UserFiles(env environ.Env) []string {
	if f, _ := readFile(env.ConfigDir()); f.path != "" { // Load reports the error.
		return []string{f.path}
	}
	return nil
}

// readNamed reads the one file of a folder that has this name, in any format and case.
// viper's own search would take the first of two in silence.
func readNamed(dir, name string) (file, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return file{}, nil
	} else if err != nil {
		return file{}, unreadable(err)
	}
	var f file
	names := []string{name + ".toml", name + ".yaml", name + ".yml", name + ".json"}
	for _, entry := range entries {
		if !slices.Contains(names, strings.ToLower(entry.Name())) {
			continue
		}
		if f.path != "" {
			return file{}, f.errorf(0, "%s is in the same folder; merge the two and remove one", entry.Name())
		}
		f.path = filepath.Join(dir, entry.Name())
	}
	if f.path == "" {
		return f, nil
	}
	return f.read()
}

func (f file) read() (_ file, err error) {
	// An untrusted folder's file may be a link to a device or a pipe.
	if info, err := os.Stat(f.path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return file{}, f.errorf(0, "not a plain file of at most 1 MiB; replace or remove it")
	}
	if f.data, err = os.ReadFile(f.path); err != nil {
		return file{}, unreadable(err)
	}
	return f, nil
}

func unreadable(err error) error {
	return problem.BadSettings.Errorf("cannot read settings: %v; make it readable or remove it", err)
}

func (f file) format() string {
	return strings.Replace(strings.ToLower(strings.TrimPrefix(filepath.Ext(f.path), ".")), "yml", "yaml", 1)
}

func (f file) text() []byte { return bytes.TrimPrefix(f.data, []byte(byteOrderMark)) }

// parse returns the file's checked settings, with keys in lower case.
func (f file) parse() (map[string]any, error) { return f.parseAs(schema) }

func (f file) parseAs(t reflect.Type) (map[string]any, error) {
	raw, err := f.decode()
	if err != nil {
		return nil, err
	}
	table, bad := checkTable(nil, raw, t)
	if bad != nil {
		return nil, f.errorf(f.lineOf(bad.trail), "%s", bad.message)
	}
	return table, nil
}

func (f file) decode() (map[string]any, error) {
	if len(bytes.TrimSpace(f.text())) == 0 {
		return map[string]any{}, nil
	}
	if err := f.checkEncoding(); err != nil {
		return nil, err
	}
	if f.format() == "toml" && f.count("[")+f.count("{")+f.count(".") > maxNesting {
		return nil, f.errorf(0, "over 20,000 brackets and dots, which could nest too deeply; shorten it")
	}
	raw := map[string]any{}
	decoder, err := viper.NewCodecRegistry().Decoder(f.format())
	if err == nil {
		err = decoder.Decode(f.text(), raw)
	}
	if err != nil {
		return nil, f.syntaxError(err)
	}
	return raw, f.checkNothingIsDropped()
}

func (f file) count(text string) int { return bytes.Count(f.data, []byte(text)) }

func (f file) errorf(line int, format string, args ...any) error {
	return problem.BadSettings.Errorf("%s: %s", f.place(line), fmt.Sprintf(format, args...))
}

func (f file) place(line int) string {
	if line > 0 {
		return fmt.Sprintf("%s:%d", f.path, line)
	}
	return f.path
}

func (f file) placeOf(trail []string) string { return f.place(f.lineOf(trail)) }

// lineOf returns the line that a trail of words leads to, or 0. The decoders
// keep no positions, so it looks for each word in turn, outside comment lines.
func (f file) lineOf(trail []string) int {
	text := regexp.MustCompile(`(?m)^[ \t]*#.*`).ReplaceAllFunc(f.text(), func(comment []byte) []byte {
		return bytes.Repeat([]byte(" "), len(comment))
	})
	offset := 0
	for _, word := range trail {
		pattern, err := regexp.Compile(`(?i)(?:^|[^\w-])(` + regexp.QuoteMeta(word) + `)(?:$|[^\w-])`)
		if err != nil {
			return 0
		}
		match := pattern.FindSubmatchIndex(text[offset:])
		if match == nil {
			return 0
		}
		offset += match[3]
	}
	return f.lineAt(offset)
}

func (f file) lineAt(offset int) int {
	text := f.text()
	return 1 + bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n"))
}

//go:build unix

package lossless_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"agentls/session/recovery"
)

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// sight is the folder and the editor at one moment.
type sight struct {
	// disk has the files' texts by name. A large or packed one has its digest instead.
	disk map[string]string
	// unsaved has the texts of buffers with unsaved changes.
	unsaved map[string]string
}

// digests spares the large file from being read at each step.
var digests = map[string]string{}

func (w *world) look() sight {
	s := sight{disk: map[string]string{}, unsaved: w.editor.unsaved()}
	require.NoError(w.t, filepath.Walk(w.Dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			if info != nil && info.Name() == ".git" {
				return fs.SkipDir
			}
			return err
		}
		name, _ := filepath.Rel(w.Dir, path)
		if !strings.HasPrefix(name, "large") {
			s.disk[name] = w.Read(name)
			return nil
		}
		key := fmt.Sprint(path, info.Size(), info.ModTime())
		if digests[key] == "" {
			digests[key] = digest(w.unpacked([]byte(w.Read(name))))
		}
		s.disk[name] = digests[key]
		return nil
	}))
	return s
}

func (w *world) unpacked(content []byte) string {
	if reader, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		content, err = io.ReadAll(reader)
		require.NoError(w.t, err)
	}
	return string(content)
}

// checkOwed finds each text that the person saved, and did not replace, on disk or in /recover.
func (w *world) checkOwed(now sight) {
	missing := maps.Clone(w.owed)
	for _, text := range now.disk {
		delete(missing, digest(text))
		delete(missing, text)
	}
	var kept []recovery.Version
	require.NoError(w.t, w.store.Kept(w.Dir, func(v recovery.Version) bool {
		if missing[v.Version.Digest] != "" || strings.HasSuffix(v.Path, ".gz") {
			kept = append(kept, v)
		}
		return true
	}))
	for _, v := range kept {
		content, err := w.store.Content(v.Version.Digest)
		require.NoError(w.t, err)
		delete(missing, digest(w.unpacked(content)))
	}
	require.Empty(w.t, slices.Collect(maps.Values(missing)), "a text that the person saved in these files is gone")
}

// checkForm finds writes that were left half done, and changes to anything but lines.
func (w *world) checkForm(before, now sight, step kind) {
	for name, text := range now.disk {
		require.NotContains(w.t, name, ".agentls-", "a spare file is left")
		if strings.HasPrefix(name, "many/") {
			require.Equal(w.t, now.disk["many/1"], text, "%s differs from many/1", name)
		}
	}
	for name, mode := range modes {
		info, err := os.Stat(w.Path(name))
		if _, was := before.disk[name]; err == nil && was {
			require.Equal(w.t, mode, info.Mode(), name)
		} else if err == nil { // The agent may have made a new one.
			require.NoError(w.t, os.Chmod(w.Path(name), mode))
		}
	}
	if was, is := before.disk["crlf"], now.disk["crlf"]; step.keepsMarks && was != "" && !strings.Contains(strings.ReplaceAll(was, "\r\n", ""), "\n") {
		require.NotContains(w.t, strings.ReplaceAll(is, "\r\n", ""), "\n", "crlf has a line with another ending")
	}
}

var mark = regexp.MustCompile(`mine \d+\.`)

// marks returns the person's lines that they can see: in the files, and in the buffers above them.
func (w *world) marks(s sight) (all []string) {
	for name, text := range s.disk {
		if _, covered := s.unsaved[w.Path(name)]; !covered {
			all = append(all, mark.FindAllString(text, -1)...)
		}
	}
	for _, text := range s.unsaved {
		all = append(all, mark.FindAllString(text, -1)...)
	}
	return all
}

func (w *world) checkMarks(before, now sight) {
	require.Subset(w.t, w.marks(now), w.marks(before), "a line of the person's is gone")
}

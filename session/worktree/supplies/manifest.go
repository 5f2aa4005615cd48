package supplies

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"agentls/internal/base/wholefile"
)

// Manifest has the ignored files and folders that a worktree was supplied with, by name.
type Manifest map[string]Stamp

// Stamp changes whenever its file does. A folder's is zero.
type Stamp struct{ Size, Modified int64 }

func stampOf(info fs.FileInfo) Stamp {
	if info.IsDir() {
		return Stamp{}
	}
	return Stamp{info.Size(), info.ModTime().UnixNano()}
}

// Take returns the manifest of a worktree's ignored files and folders as they are now.
func Take(worktree string, ignored []string) (Manifest, error) {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	m := Manifest{}
	for _, entry := range ignored {
		// Git lists a folder in place of its files once all that it still holds are ignored.
		for folder := path.Dir(path.Clean(entry)); folder != "."; folder = path.Dir(folder) {
			m[folder] = Stamp{}
		}
		walk(root, entry, func(name string, info fs.FileInfo) bool {
			m[name] = stampOf(info)
			return true
		}, func(error) {}) // What cannot be read counts as changed.
	}
	return m, nil
}

// Load reads a manifest. A worktree without one was supplied with nothing.
func Load(file string) (m Manifest, _ error) {
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	err = gob.NewDecoder(bytes.NewReader(content)).Decode(&m)
	return m, err
}

// Save writes the manifest. JSON would change the names that are not UTF-8.
func (m Manifest) Save(file string) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(m); err != nil {
		return err
	}
	return wholefile.Write(file, content.Bytes(), 0o600)
}

// Has reports whether a file was supplied.
func (m Manifest) Has(name string) bool { return m[name] != Stamp{} }

// Unchanged reports whether a file was supplied, and still is as it was then.
func (m Manifest) Unchanged(worktree, name string) bool {
	if !m.Has(name) {
		return false
	}
	info, err := os.Lstat(filepath.Join(worktree, name))
	return err == nil && stampOf(info) == m[name]
}

// Changed returns what is new or changed among a worktree's ignored files and folders. Empty folders do not count.
func (m Manifest) Changed(worktree string, ignored []string) (changed []string, _ error) {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, entry := range ignored {
		walk(root, entry, func(name string, info fs.FileInfo) bool {
			stamp, supplied := m[name]
			switch {
			case supplied && stamp == stampOf(info):
				return true
			case !info.IsDir():
				changed = append(changed, name)
			case holdsFiles(root, name):
				changed = append(changed, name+"/")
			}
			return false
		}, func(error) { changed = append(changed, entry) })
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

func holdsFiles(root *os.Root, folder string) (found bool) {
	walk(root, folder, func(_ string, info fs.FileInfo) bool {
		found = found || !info.IsDir()
		return !found
	}, func(error) { found = true })
	return found
}

package checkpoint

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const readFlags = os.O_RDONLY

// handle is a folder's path.
type handle string

func openFolder(path string) (handle, error) { return handle(path), nil }

func (handle) close() {}

func (h handle) stamp(name string) (stamp, error) {
	info, err := os.Lstat(filepath.Join(string(h), name))
	if err != nil {
		return stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return stamp{modified: modified, changed: modified, size: info.Size(), mode: info.Mode()}, nil
}

// createScratch returns a private file that goes with the process, however that ends.
func createScratch(dir string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL | windows.FILE_FLAG_DELETE_ON_CLOSE
	return os.OpenFile(filepath.Join(dir, "checkpoint"+rand.Text()), flags, 0o600)
}

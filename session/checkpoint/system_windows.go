package checkpoint

import (
	"os"
	"path/filepath"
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

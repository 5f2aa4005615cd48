package checkpoint

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"agentls/session/workspace"
)

// maxRead is the size of the largest file that is kept when agentls replaces it.
const maxRead = 256 << 20

// ErrUnkeepable is wrapped by the error for what cannot be kept as a version.
var ErrUnkeepable = errors.New("no copy of it can be kept")

var errSpecial = fmt.Errorf("it is a pipe, socket or device, so %w", ErrUnkeepable)

// Read returns what is at a path now. Nothing is there if a link or a file stands in for one of its folders.
func Read(path string) (Version, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || !Direct(path) {
		return Version{}, nil
	} else if err != nil {
		return Version{}, err
	}
	content, err := readContent(path, info.Mode(), info.Size(), maxRead)
	return NewVersion(info.Mode(), content), err
}

// Direct reports whether the way to a path leads through no link.
func Direct(path string) bool {
	dir := filepath.Dir(path)
	return workspace.RealPath(dir) == dir
}

func readContent(path string, mode fs.FileMode, size, limit int64) ([]byte, error) {
	tooLarge := func() error { return fmt.Errorf("it is over %d MiB, so %w", limit>>20, ErrUnkeepable) }
	switch {
	case mode.IsDir():
		return nil, nil
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return []byte(target), err
	case !mode.IsRegular():
		return nil, errSpecial
	case size > limit:
		return nil, tooLarge()
	}
	file, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, size+1)
	n, err := io.ReadFull(file, content)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return content[:n], nil
	case err != nil:
		return nil, err
	}
	rest, err := io.ReadAll(io.LimitReader(file, limit+1-int64(n))) // It has grown.
	if int64(n+len(rest)) > limit {
		return nil, tooLarge()
	}
	return append(content, rest...), err
}

// AsSaved returns a buffer's text as it would be on disk, with the byte order mark and line endings that editors hide.
func AsSaved(text []byte, disk Version) []byte {
	return []byte(workspace.Conform(string(text), string(disk.Content)))
}

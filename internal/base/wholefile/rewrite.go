package wholefile

import (
	"errors"
	"io"
	"os"
)

// rewrite changes a file in place. After a failure, whole tells whether it has its old content again.
func rewrite(path string, old, content []byte) (whole bool, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return true, err
	}
	whole, err = overwrite(file, old, content)
	closeErr := file.Close() // A network file system tells of a full disk only now.
	return whole && closeErr == nil, errors.Join(err, closeErr)
}

type writable interface {
	io.WriterAt
	Truncate(size int64) error
}

// overwrite grows the file first, so that a full disk is met before any old byte is lost.
func overwrite(file writable, old, content []byte) (whole bool, err error) {
	shared := min(len(old), len(content))
	if _, err := file.WriteAt(content[shared:], int64(shared)); err != nil {
		return file.Truncate(int64(len(old))) == nil, err
	}
	if _, err = file.WriteAt(content[:shared], 0); err == nil {
		err = file.Truncate(int64(len(content)))
	}
	if err != nil {
		_, restoreErr := file.WriteAt(old, 0)
		return errors.Join(restoreErr, file.Truncate(int64(len(old)))) == nil, err
	}
	return true, nil
}

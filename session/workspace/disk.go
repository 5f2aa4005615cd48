package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// MaxFileSize is the size of the largest file that is read or edited.
const MaxFileSize = 16 << 20

// ErrTooLarge is the cause of refusing a file over MaxFileSize.
var ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxFileSize>>20)

// Read returns a file's content: an editor's unsaved text, or else the disk's.
func (w *Workspace) Read(abs string) ([]byte, error) {
	view, err := w.view(abs)
	return view.content, w.Explain("read", abs, err)
}

// ReadText is Read for a file that should be text. Of a binary one it returns
// the content too, with the error.
func (w *Workspace) ReadText(abs string) ([]byte, error) {
	content, err := w.Read(abs)
	if err != nil {
		return nil, err
	}
	return content, w.Explain("read", abs, checkText(content))
}

// checkText judges as git does, by a zero byte near the start.
func checkText(content []byte) error {
	switch {
	case bytes.IndexByte(content[:min(len(content), 8000)], 0) < 0:
		return nil
	case bytes.HasPrefix(content, []byte("\xff\xfe")), bytes.HasPrefix(content, []byte("\xfe\xff")):
		return errors.New("it is in UTF-16; convert it to UTF-8 first")
	}
	return errors.New("it is a binary file")
}

// Explain names a file once, by its short path.
func (w *Workspace) Explain(verb, abs string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, w.Display(abs), err)
}

func readDisk(path string) ([]byte, error) { return rereadDisk(path, nil) }

// rereadDisk returns known itself if the file still holds it, which saves a copy of a large file at each key.
// It compares every byte, since a write can leave the size and the time as they were.
// It looks before it opens, because opening a pipe or a device can block.
func rereadDisk(path string, known []byte) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a pipe, socket or device, not a file")
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if len(known) > 0 && info.Size() == int64(len(known)) && hasContent(file, known) {
		return known, nil
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if content.Len() > MaxFileSize {
		return nil, ErrTooLarge
	}
	return content.Bytes(), nil
}

// checkWritable finds a read-only file before any buffer is changed for it.
func checkWritable(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return nil
}

// hasContent reports whether a file holds just these bytes. It leaves the file's offset alone.
func hasContent(file io.ReaderAt, content []byte) bool {
	block := make([]byte, min(len(content)+1, 64<<10))
	for offset := 0; ; offset += len(block) {
		n, err := file.ReadAt(block, int64(offset))
		if !bytes.HasPrefix(content[offset:], block[:n]) {
			return false
		}
		if err != nil {
			return errors.Is(err, io.EOF) && offset+n == len(content)
		}
	}
}

package checkpoint

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// copiesPrefix starts the name of a file of copies, and lockSuffix ends that of its lock.
const copiesPrefix, lockSuffix = "checkpoint-", ".lock"

// copies is the private file that holds a mirror's contents. Records are only added to it, each
// with its path, so that [Salvage] can tell from the file alone what a killed process knew.
type copies struct {
	file *os.File
	lock *flock.Flock // Held for as long as the process needs the file.
	end  atomic.Int64
}

// header starts a record. The name and the content follow it.
type header struct {
	Kind       recordKind
	Mode       uint32
	NameLength uint32
	Size       int64
	Time       int64
}

type recordKind uint8

const (
	// copied is a file or a link, and dropped a path that no longer has a copy.
	copied recordKind = iota + 1
	dropped
	// settled ends the records of a checkpoint that has been reported. Its name lists the owners of the open spans.
	settled
)

func createCopies(dir string) (*copies, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	name := filepath.Join(dir, copiesPrefix+rand.Text())
	c := &copies{lock: flock.New(name + lockSuffix)}
	err := c.lock.Lock()
	if err == nil {
		c.file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, c.lock.Close(), os.Remove(c.lock.Path()))
	}
	return c, nil
}

// remove leaves what it cannot remove to Salvage.
func (c *copies) remove() {
	_ = c.file.Close()
	_ = os.Remove(c.file.Name())
	_ = c.lock.Close()
	_ = os.Remove(c.lock.Path())
}

// add returns where the content starts. It may be called from several goroutines.
func (c *copies) add(kind recordKind, name string, mode fs.FileMode, content []byte) (offset int64, err error) {
	head, err := binary.Append(nil, binary.LittleEndian, header{
		Kind: kind, Mode: uint32(mode), NameLength: uint32(len(name)), Size: int64(len(content)),
		Time: time.Now().UnixNano(),
	})
	if err != nil {
		return 0, err
	}
	record := append(append(head, name...), content...)
	end := c.end.Add(int64(len(record)))
	_, err = c.file.WriteAt(record, end-int64(len(record)))
	return end - int64(len(content)), err
}

func (c *copies) read(offset, size int64) ([]byte, error) {
	content := make([]byte, size)
	_, err := c.file.ReadAt(content, offset)
	return content, err
}

// settle notes that all copies so far are the ones to go back to, and whose commands run from here on.
func (c *copies) settle(spans []*Span) error {
	owners := make([]string, len(spans))
	for i, span := range spans {
		owners[i] = span.owner
	}
	_, err := c.add(settled, strings.Join(owners, " "), 0, nil)
	return err
}

// addSettled adds the version after a change that no checkpoint will report.
func (c *copies) addSettled(change Change, spans []*Span) error {
	mode := change.After.Mode
	if change.After.Kind == Link {
		mode |= fs.ModeSymlink
	}
	if _, err := c.add(copied, change.Path, mode, change.After.Content); err != nil {
		return err
	}
	return c.settle(spans)
}

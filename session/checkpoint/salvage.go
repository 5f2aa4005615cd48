package checkpoint

import (
	"encoding/binary"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Salvage looks through the copies that killed processes have left in a folder, and removes them.
// For each span that was open, found gets the earlier versions of what has changed since its checkpoint.
// If found fails, the copies stay.
func Salvage(dir string, found func(owner string, changes []Change) error) {
	entries, _ := os.ReadDir(dir) // Without the folder there are none.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), copiesPrefix) || strings.HasSuffix(entry.Name(), lockSuffix) {
			continue
		}
		name := filepath.Join(dir, entry.Name())
		c := &copies{lock: flock.New(name + lockSuffix)}
		if orphaned, _ := c.lock.TryLock(); !orphaned {
			continue
		}
		var err error
		if c.file, err = os.Open(name); err != nil {
			_ = c.lock.Close()
		} else if c.salvage(found) == nil {
			c.remove()
		} else {
			_, _ = c.file.Close(), c.lock.Close()
		}
	}
}

// located is a record's header, with where its content starts.
type located struct {
	header
	offset int64
}

func (c *copies) salvage(found func(owner string, changes []Change) error) error {
	known, owners, since := c.replay()
	if len(owners) == 0 {
		return nil
	}
	var batch []Change
	size := 0
	deliver := func() error {
		for _, owner := range owners {
			if err := found(owner, batch); err != nil {
				return err
			}
		}
		batch, size = nil, 0
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(known)) {
		record := known[path]
		if untouched(path, record.Size, since) {
			continue
		}
		content, err := c.read(record.offset, record.Size)
		if err != nil {
			return err
		}
		before := NewVersion(fs.FileMode(record.Mode), content)
		if now, _ := Read(path); !now.HoldsSame(before) {
			batch = append(batch, Change{Path: path, Before: before})
			size += len(content)
		}
		if size > batchBytes || len(batch) == batchChanges {
			if err := deliver(); err != nil {
				return err
			}
		}
	}
	return deliver()
}

// replay returns the copies as they were last settled. What follows that may be torn.
func (c *copies) replay() (known map[string]located, owners []string, since time.Time) {
	known, pending := map[string]located{}, map[string]located{}
	info, err := c.file.Stat()
	if err != nil {
		return nil, nil, since
	}
	for offset := int64(0); ; {
		var h header
		rest := io.NewSectionReader(c.file, offset, info.Size()-offset)
		if binary.Read(rest, binary.LittleEndian, &h) != nil || h.Kind < copied || h.Kind > settled || h.Size < 0 {
			return known, owners, since
		}
		name, err := io.ReadAll(io.LimitReader(rest, int64(h.NameLength)))
		if err != nil || len(name) < int(h.NameLength) {
			return known, owners, since
		}
		start := offset + int64(binary.Size(h)+len(name))
		offset = start + h.Size
		if h.Kind != settled {
			pending[string(name)] = located{h, start}
			continue
		}
		for path, record := range pending {
			known[path] = record
			if record.Kind == dropped {
				delete(known, path)
			}
		}
		clear(pending)
		// The stamps of files are compared with the time at which the first of the open spans began.
		if len(owners) == 0 {
			since = time.Unix(0, h.Time)
		}
		owners = strings.Fields(string(name))
	}
}

// untouched reports whether a file is sure not to have changed since a time.
func untouched(path string, size int64, since time.Time) bool {
	dir, err := openFolder(filepath.Dir(path))
	if err != nil {
		return false
	}
	defer dir.close()
	now, err := dir.stamp(filepath.Base(path))
	return err == nil && now.size == size && !now.racy(since)
}

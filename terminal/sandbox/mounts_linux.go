package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// maxMounts keeps within bubblewrap's limit of 9,000 arguments.
const maxMounts = 1500

type access int

const (
	readOnly access = iota
	writable
	hidden
)

// plan is what is mounted where, over a root that is read-only.
type plan struct {
	mounts       map[string]access
	placeholders []placeholder
}

func (b Box) plan() (*plan, error) {
	p := &plan{mounts: map[string]access{b.Dir: writable}}
	for _, dir := range b.Writable {
		if dir, err := filepath.EvalSymlinks(dir); err == nil && dir != "/" {
			p.mounts[dir] = writable
		}
	}
	for _, path := range b.Hidden {
		p.restrict(path, hidden)
	}
	for _, path := range append([]string{b.Home}, b.ReadOnly...) {
		p.restrict(path, readOnly)
	}
	for _, path := range b.Shown {
		if _, err := os.Stat(path); err == nil && p.at(resolve(filepath.Dir(path))) == hidden {
			p.mounts[filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))] = readOnly
		}
	}
	for _, path := range b.Reserved {
		if err := p.reserve(path); err != nil {
			p.release()
			return nil, fmt.Errorf("the sandbox cannot protect %s: %w", path, err)
		}
	}
	p.pin()
	if len(p.mounts) > maxMounts {
		p.release()
		return nil, fmt.Errorf("the sandbox cannot protect more than %d places; have deny and ask rules name folders, not files", maxMounts)
	}
	return p, nil
}

// at returns what a command may do at a resolved path.
func (p *plan) at(path string) access {
	for ; path != "/"; path = filepath.Dir(path) {
		if a, ok := p.mounts[path]; ok {
			return a
		}
	}
	return readOnly
}

// restrict takes access away from a path that exists, and never adds any.
func (p *plan) restrict(path string, to access) {
	path, err := filepath.EvalSymlinks(path)
	if err == nil && filepath.IsAbs(path) && (p.at(path) == writable || p.at(path) == readOnly && to == hidden) {
		p.mounts[path] = to
	}
}

// reserve is restrict for a path that may not exist, or may lead through a link.
func (p *plan) reserve(path string) error {
	first := ""
	for step := path; step != "/"; step = filepath.Dir(step) {
		if p.at(resolve(filepath.Dir(step))) != writable {
			continue
		}
		if info, err := os.Lstat(step); errors.Is(err, fs.ErrNotExist) || IsPlaceholder(step) {
			first = step
		} else if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return linkError(step)
		}
	}
	if first != "" {
		held, err := holdPlace(first)
		if err != nil {
			return err
		}
		p.placeholders, path = append(p.placeholders, held), first
	}
	p.restrict(path, readOnly)
	return nil
}

// pin makes a mount of each folder above what is protected, which could otherwise be moved away and made anew.
func (p *plan) pin() {
	for _, path := range slices.Collect(maps.Keys(p.mounts)) {
		for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
			if p.at(dir) == writable {
				p.mounts[dir] = writable
			}
		}
	}
}

// arguments returns bubblewrap's, with a folder before what is in it.
func (p *plan) arguments() (args []string) {
	var last []string
	for _, path := range slices.Sorted(maps.Keys(p.mounts)) {
		switch info, err := os.Stat(path); {
		case p.mounts[path] == writable:
			args = append(args, "--bind", path, path)
		case p.mounts[path] == readOnly:
			args = append(args, "--ro-bind", path, path)
		case err == nil && info.IsDir():
			args, last = append(args, "--tmpfs", path), append(last, "--remount-ro", path)
		default: // A device cannot be opened on such a mount.
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	return append(args, last...)
}

func (p *plan) release() {
	for _, held := range p.placeholders {
		held.release()
	}
}

// Package supplies copies ignored files, such as .env and node_modules, into a worktree.
// A [Manifest] tells what a worktree was supplied with from what the agent has made there.
//
// Names start at the top of a repository and have slashes. As in git's lists, a folder's ends with one.
package supplies

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Copy copies what the patterns pick of a checkout's ignored files and folders, and replaces nothing.
// It goes on past a file that fails, and returns the first such error.
func Copy(ctx context.Context, checkout, worktree string, ignored, patterns []string) error {
	// Through these, no link leads out of either folder.
	from, err := os.OpenRoot(checkout)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(worktree)
	if err != nil {
		return err
	}
	defer to.Close()

	c := copier{from: from, to: to}
	for _, entry := range ignored {
		walk(from, entry, func(name string, info fs.FileInfo) (descend bool) {
			if ctx.Err() != nil || path.Base(name) == ".git" { // It may point at the person's own index.
				return false
			}
			if !slices.ContainsFunc(patterns, func(pattern string) bool { return picks(pattern, name) }) {
				return slices.ContainsFunc(patterns, func(pattern string) bool { return leadsInto(pattern, name) })
			}
			if err := c.copy(name, info); !errors.Is(err, fs.ErrExist) {
				c.failure = cmp.Or(c.failure, err)
			}
			return true
		}, func(err error) { c.failure = cmp.Or(c.failure, err) })
	}
	for _, name := range c.links {
		if err := c.link(name); !errors.Is(err, fs.ErrExist) {
			c.failure = cmp.Or(c.failure, err)
		}
	}
	return cmp.Or(ctx.Err(), c.failure)
}

// picks reports whether a pattern matches a name or one of its folders. As in .gitignore,
// one without a slash before its end matches at any depth.
func picks(pattern, name string) bool {
	pattern, anchored := anchor(pattern)
	if !anchored {
		pattern = "**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern+"/**", name)
}

// leadsInto reports whether a pattern spells out the way into an ignored folder.
// Others do not search it, or .env would bring pieces of every dependency.
func leadsInto(pattern, folder string) bool {
	pattern, anchored := anchor(pattern)
	parts := strings.Split(pattern, "/")
	if !anchored || parts[0] == "**" {
		return false
	}
	for i, name := range strings.Split(folder, "/") {
		if i < len(parts) && parts[i] == "**" {
			return true
		}
		if i >= len(parts) || !doublestar.MatchUnvalidated(parts[i], name) {
			return false
		}
	}
	return true
}

func anchor(pattern string) (_ string, anchored bool) {
	pattern = strings.TrimRight(strings.TrimSpace(pattern), "/")
	return strings.TrimPrefix(path.Clean(pattern), "/"), strings.Contains(pattern, "/")
}

type copier struct {
	from, to *os.Root
	failure  error
	// folder is the last that was made for a file.
	folder string
	// links wait until what they may lead to has been copied.
	links []string
}

func (c *copier) copy(name string, info fs.FileInfo) error {
	if folder := path.Dir(name); folder != c.folder {
		if err := c.to.MkdirAll(folder, fs.ModePerm); err != nil {
			return err
		}
		c.folder = folder
	}
	switch {
	case info.IsDir():
		return c.to.Mkdir(name, info.Mode().Perm()|0o700)
	case info.Mode()&fs.ModeSymlink != 0:
		c.links = append(c.links, name)
	case info.Mode().IsRegular():
		return c.copyFile(name, info)
	}
	return nil // A socket or a pipe belongs to the program that made it.
}

// link copies a link so that it means the same: a file of the repository is the worktree's own, and any other stays.
func (c *copier) link(name string) error {
	target, err := c.from.Readlink(name)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		if fromTop := filepath.Join(filepath.Dir(name), target); !filepath.IsLocal(fromTop) {
			target = filepath.Join(c.from.Name(), fromTop)
		}
	}
	if below, err := filepath.Rel(c.from.Name(), target); err == nil && filepath.IsLocal(below) {
		if _, err := c.to.Lstat(below); err == nil || slices.Contains(c.links, filepath.ToSlash(below)) {
			target = filepath.Join(c.to.Name(), below)
		}
	}
	return c.to.Symlink(target, name)
}

func (c *copier) copyFile(name string, info fs.FileInfo) error {
	source, err := c.from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := c.to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close(), c.to.Chtimes(name, info.ModTime(), info.ModTime()))
}

// walk visits an entry of git's list and what lies below it. Unlike fs.WalkDir, it follows no link at the top.
func walk(root *os.Root, entry string, visit func(name string, info fs.FileInfo) (descend bool), fail func(error)) {
	var below func(name string, info fs.FileInfo)
	below = func(name string, info fs.FileInfo) {
		if !visit(name, info) || !info.IsDir() {
			return
		}
		folder, err := root.Open(name)
		if err != nil {
			fail(err)
			return
		}
		children, err := folder.Readdir(0)
		if err := cmp.Or(err, folder.Close()); err != nil {
			fail(err)
		}
		for _, child := range children {
			below(name+"/"+child.Name(), child)
		}
	}
	name := strings.TrimSuffix(entry, "/")
	if info, err := root.Lstat(name); err == nil {
		below(name, info)
	}
}

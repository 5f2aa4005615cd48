package sandbox

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"agentls/terminal/sandbox/inside"
)

// guard sees each system call with which a confined program would change a path, before it runs.
//
// A mount can protect only what exists, and only until the person replaces it. The guard refuses by
// name, so nothing has to stand in the person's folder. It also learns what the mounts will refuse.
//
// The kernel reads the path again once the guard has let a call pass. A program that changes the
// path in between gets past the guard, though not past the mounts.
type guard struct {
	box   Box
	plan  *plan
	calls []inside.Call
	// protected holds each path as written and as resolved, in lower case since a file system may ignore it.
	protected []string
	replaced  map[string]bool
}

func (b Box) guard(plan *plan) *guard {
	g := &guard{box: b, plan: plan, calls: inside.Calls(), replaced: map[string]bool{}}
	for path := range b.Replaced {
		g.replaced[resolve(path)] = true
	}
	for _, path := range slices.Concat(b.Protected, b.Hidden, slices.Collect(maps.Keys(b.StandIns))) {
		if !filepath.IsAbs(path) {
			continue
		}
		names := []string{filepath.Clean(path)}
		if target := resolve(path); target != names[0] {
			names = append(names, resolveFolder(path), target)
		}
		for _, name := range names {
			g.protected = append(g.protected, strings.ToLower(name))
		}
	}
	slices.Sort(g.protected)
	g.protected = slices.Compact(g.protected)
	return g
}

// judge returns the error for a call, or 0 to let it run. What it cannot read does not run.
func (g *guard) judge(n notification) unix.Errno {
	from := caller(n.thread)
	if n.number == unix.SYS_LISTEN {
		if address, ok := from.address(int(int32(n.arguments[0]))); ok && g.box.Observer != nil {
			g.box.Observer.Listens(address)
		}
		return 0
	}
	for _, argument := range g.pathsOf(n) {
		path, err := from.path(argument, n.arguments)
		if err != nil {
			errno, known := errors.AsType[unix.Errno](err)
			if !known {
				return unix.EACCES
			}
			return errno
		}
		if g.withholds(from, argument.Effect, path) {
			return unix.EACCES
		}
		if argument.Effect != inside.Reads && g.refuses(from, argument.Effect, path) {
			return unix.EROFS
		}
	}
	return 0
}

// pathsOf returns what a call does to which of its arguments. For some, their flags decide.
func (g *guard) pathsOf(n notification) []inside.Path {
	call := g.calls[slices.IndexFunc(g.calls, func(call inside.Call) bool { return call.Number == n.number })]
	switch {
	case call.Flags != 0:
		return g.opened(call.Paths[0], n.arguments[call.Flags])
	case n.number == unix.SYS_OPENAT2:
		return g.opened(call.Paths[0], caller(n.thread).word(n.arguments[2]))
	case n.number == unix.SYS_RENAMEAT2 && n.arguments[4]&unix.RENAME_EXCHANGE != 0:
		reverse := []inside.Path{
			{Effect: inside.Places, Argument: 1, At: true},
			{Effect: inside.Moves, Argument: 3, At: true},
		}
		return append(reverse, call.Paths...)
	case call.Paths[0].Effect == inside.Reads && len(g.box.Unreadable) == 0:
		return call.Paths[1:]
	}
	return call.Paths
}

func (g *guard) opened(path inside.Path, flags uint64) (paths []inside.Path) {
	if flags&inside.WriteFlags != 0 {
		paths = append(paths, path)
	}
	if len(g.box.Unreadable) > 0 && flags&unix.O_ACCMODE != unix.O_WRONLY {
		path.Effect = inside.Reads
		paths = append(paths, path)
	}
	return paths
}

// withholds tells whether a call would bring out the content of an unreadable file.
func (g *guard) withholds(from caller, effect inside.Effect, path string) bool {
	withheld := slices.ContainsFunc(g.box.Unreadable, func(unreadable string) bool {
		switch effect {
		case inside.Reads:
			return holds(unreadable, path) && from.has(path) && !from.hasFolder(path)
		case inside.Moves:
			return holds(unreadable, path) || holds(path, unreadable)
		}
		return false
	})
	if withheld && g.box.Observer != nil {
		g.box.Observer.Withheld(path)
	}
	return withheld
}

// refuses tells whether a path is protected, and reports any change that will fail on the sandbox.
func (g *guard) refuses(from caller, effect inside.Effect, path string) bool {
	mounted := g.plan.at(path)
	protected := g.protects(effect, path)
	free := mounted == writable || holds("/dev", path) || holds("/proc", path)
	if free && !protected || mounted == scratch || g.replaced[path] {
		return false
	}
	// These fail anyway, with an error that programs expect.
	exists := from.has(path)
	if effect == inside.Makes && exists || (effect == inside.Removes || effect == inside.Moves) && !exists {
		return false
	}
	if g.box.Observer != nil {
		g.box.Observer.Blocked(path)
	}
	return protected
}

func (g *guard) protects(effect inside.Effect, path string) bool {
	inWorkspace, ok := strings.CutPrefix(path, g.box.Dir+"/")
	if ok && g.box.ProtectedName != nil && g.box.ProtectedName(inWorkspace) {
		return true
	}
	// What is made writable inside a protected folder stays so.
	shortest := 0
	if g.plan.at(path) == writable {
		shortest = len(g.plan.mountOf(path))
	}
	// A folder that is moved into place may bring a protected name along. One that is moved away would
	// take it where the next box does not protect it. Mounts prevent that, but not in a loose box.
	wholeFolder := effect == inside.Places || effect == inside.Moves && g.box.Loose
	path = strings.ToLower(path)
	return slices.ContainsFunc(g.protected, func(protected string) bool {
		return len(protected) >= shortest && holds(protected, path) || wholeFolder && holds(path, protected)
	})
}

// holds is within for clean paths, without its cost.
func holds(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/')
}

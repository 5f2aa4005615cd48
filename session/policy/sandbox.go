package policy

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/repo"
	"agentls/session/workspace"
)

// The places outside the repository where a command in the read-only sandbox may look unasked.
const (
	systemPlaces = `/usr /bin /sbin /lib /lib32 /lib64 /opt /nix/store /snap /tmp /var/tmp /sys /dev/stdin /dev/null
	/etc/os-release /etc/lsb-release /etc/debian_version /etc/alternatives /etc/hosts
	/proc/cpuinfo /proc/meminfo /proc/version`
	// These are in the home folder, and hold toolchains and the sources of dependencies.
	toolchainPlaces = `go/pkg/mod go/bin sdk .cargo/registry .cargo/git/checkouts .cargo/bin .rustup/toolchains
	.m2/repository .gradle/caches/modules-2 .nvm/versions .volta/tools .bun/install .pyenv/versions .rbenv/versions
	.asdf/installs .sdkman/candidates .nuget/packages .pub-cache/hosted .hex/packages
	.local/share/uv/python .local/share/mise/installs .local/share/pnpm/store .local/share/nvim/lazy`
	toolchainVariables = "GOROOT GOMODCACHE JAVA_HOME"
	// A folder of one of these names holds dependencies, wherever it is.
	dependencyFolders = "site-packages dist-packages node_modules"
)

// maxWalk bounds the search for links in a folder.
const maxWalk = 20_000

// freeInSandbox tells whether a line may run unasked in the read-only sandbox. That hides secrets and what
// rules cover, but not the person's other files, nor what git has stored.
func (j judge) freeInSandbox(line effects) bool {
	views, looks := j.lookingViews(line, 0)
	if !looks {
		return false
	}
	// Where the name of a file to read is computed, any word of the line may become that name.
	computed := slices.ContainsFunc(views, view.readsComputedName)
	return all(views, func(v view) bool {
		return len(v.subjects) <= maxSubjects && all(v.subjects, func(s subject) bool {
			if computed && s.role == printsText {
				s.role = readsContent
			}
			s.follows = s.follows || computed
			s.deep = s.deep || computed && s.role == listsNames
			return s.role == printsText || j.visibleInSandbox(v.dir, s)
		})
	})
}

func (v view) readsComputedName() bool {
	computed := func(s subject) bool { return s.role == readsContent && !known(s.name, v.dir) }
	return slices.ContainsFunc(v.subjects, computed)
}

func (j judge) visibleInSandbox(dir string, s subject) bool {
	written, exact := j.locate(dir, s)
	file := workspace.RealPath(written)
	switch {
	case j.anywhere().read(dir, s).Decision != Allow:
		return false
	case !exact && strings.Contains("/"+s.name+"/", "/../"):
		return false
	case strings.HasPrefix(filepath.Clean(written), "/proc/") && !among(systemPlaces, written):
		return false // Its links lead elsewhere for the command than for us.
	case s.role == readsHistory && s.deep:
		return !j.showsRestrictedHistory(file)
	}
	if j.holdsHome(file) && file != j.root && (s.deep || !exact) {
		return false
	}
	if !j.isOpenPlace(file) && j.read(dir, s).Decision != Allow {
		return false
	}
	return !s.deep || !s.follows || j.linksStayOpen(file)
}

func (rs Rules) holdsHome(folder string) bool {
	return workspace.Holds(folder, workspace.RealPath(rs.Home))
}

// Project returns the top of the workspace's repository, or the workspace itself if that repository
// holds the home folder. Such a one keeps dotfiles, and other projects lie below it.
func (rs Rules) Project() string {
	root := workspace.RealPath(rs.Root)
	if top := repo.Top(root); !rs.holdsHome(top) {
		return top
	}
	return root
}

// isOpenPlace tells whether a resolved path lies in the workspace's repository, a toolchain or a folder of the system.
func (j judge) isOpenPlace(file string) bool {
	holds := func(place string) bool {
		return filepath.IsAbs(place) && workspace.Holds(workspace.RealPath(place), file)
	}
	if holds(j.Project()) {
		return true
	}
	for name := range strings.SplitSeq(filepath.ToSlash(file), "/") {
		if among(dependencyFolders, name) {
			return true
		}
	}
	for place := range strings.FieldsSeq(toolchainPlaces) {
		if holds(filepath.Join(j.Home, place)) {
			return true
		}
	}
	for variable := range strings.FieldsSeq(toolchainVariables) {
		if holds(j.Env.Get(variable)) {
			return true
		}
	}
	return !holds(j.Home) && (file == "/" || !exists(file) || slices.ContainsFunc(strings.Fields(systemPlaces), holds))
}

// linksStayOpen tells whether the links below a folder lead only to open places.
func (j judge) linksStayOpen(folder string) bool {
	open := true
	seen := 0
	_ = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case !open || seen > maxWalk:
			return fs.SkipAll
		case err == nil && entry.IsDir() && (entry.Name() == ".git" || among(dependencyFolders, entry.Name())):
			return fs.SkipDir
		case err == nil && entry.Type() == fs.ModeSymlink:
			target := workspace.RealPath(file)
			open = j.isOpenPlace(target) && !j.holdsHome(target)
		}
		return nil
	})
	return open
}

package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/session/workspace"
)

// linksAge is how long the targets of links among the places are cached, since a search asks about each file.
const linksAge = 2 * time.Second

// Home is the places in which programs keep one person's credentials.
type Home struct {
	folder string
	env    environ.Env
	made   time.Time
	places []string
	// spellings has the places in lower case, as written and with links resolved.
	spellings func() map[string]bool
}

var lastHome guarded.Value[*Home]

// HomeOf returns the places for a home folder, and the variables that move them.
func HomeOf(folder string, env environ.Env) *Home {
	return guarded.Get(&lastHome, func(last **Home) *Home {
		h := *last
		if h == nil || h.folder != folder || !slices.Equal(h.env, env) || time.Since(h.made) > linksAge {
			h = &Home{folder: folder, env: slices.Clone(env), made: time.Now(), places: places(folder, env)}
			h.spellings = sync.OnceValue(h.spell)
			*last = h
		}
		return h
	})
}

func (h *Home) spell() map[string]bool {
	spellings := map[string]bool{}
	resolved := workspace.RealPath(h.folder)
	for _, place := range h.places {
		spellings[strings.ToLower(place)] = true
		if rest, inside := strings.CutPrefix(place, h.folder); inside {
			spellings[strings.ToLower(filepath.Join(resolved, rest))] = true
		}
	}
	for _, place := range h.Existing() {
		// A history that is switched off links to /dev/null.
		if target := workspace.RealPath(place); target != os.DevNull && !workspace.Holds(target, resolved) {
			spellings[strings.ToLower(target)] = true
		}
	}
	return spellings
}

// Holds reports whether an absolute path lies in one of the places, in any case.
func (h *Home) Holds(path string) bool {
	spellings := h.spellings()
	path = strings.ToLower(path)
	for path != "" {
		if spellings[path] {
			return true
		}
		path = path[:max(0, strings.LastIndexByte(path, filepath.Separator))]
	}
	return false
}

// Existing returns the places that are files or folders now.
func (h *Home) Existing() []string {
	folders := map[string]bool{h.folder: true}
	var isFolder func(path string) bool
	isFolder = func(path string) bool {
		if _, known := folders[path]; !known {
			parent := filepath.Dir(path)
			folders[path] = (parent == path || isFolder(parent)) && exists(path)
		}
		return folders[path]
	}
	missing := func(place string) bool { return !isFolder(filepath.Dir(place)) || !exists(place) }
	return slices.DeleteFunc(slices.Clone(h.places), missing)
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Mode().IsRegular())
}

package workspace

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sahilm/fuzzy"

	"agentls/internal/base/environ"
)

const (
	// A list of names serves one burst of typing. A large folder takes long to
	// walk, so its list is kept for longer.
	namesMinAge    = 2 * time.Second
	namesAgeFactor = 30
	// These bound a walk of something like a whole home folder.
	maxNames    = 300_000
	maxWalkTime = 2 * time.Second
	// maxScored bounds the costly scoring, for a query that matches nearly all.
	maxScored = 5000
)

// index lists a root's paths, shortest first. Those of folders end in a slash.
type index struct {
	ready         chan struct{}
	names, folded []string
}

// Complete returns the paths that best match what was typed after an @.
func (w *Workspace) Complete(env environ.Env, query string, limit int) []string {
	index := w.index(env)
	query = strings.TrimPrefix(query, "./")
	if query == "" {
		return index.topLevel(limit)
	}
	folded := strings.ToLower(query)
	candidates := index.candidates(folded)
	matches := fuzzy.FindNoSort(query, candidates)
	ranks := make([]int, len(candidates))
	for i, name := range candidates {
		ranks[i] = literalRank(strings.ToLower(name), folded)
	}
	slices.SortStableFunc(matches, func(a, b fuzzy.Match) int {
		return cmp.Or(ranks[b.Index]-ranks[a.Index], cmp.Compare(b.Score, a.Score))
	})
	var names []string
	for _, match := range matches[:min(limit, len(matches))] {
		names = append(names, match.Str)
	}
	return names
}

// literalRank puts a name that was typed letter for letter above scattered matches.
func literalRank(name, query string) int {
	switch {
	case strings.HasPrefix(name, query), strings.HasPrefix(path.Base(name), query):
		return 2
	case strings.Contains(name, query):
		return 1
	}
	return 0
}

func (x *index) topLevel(limit int) []string {
	var names []string
	for _, name := range x.names {
		if !strings.Contains(strings.TrimSuffix(name, "/"), "/") {
			names = append(names, name)
		}
	}
	hidden := func(name string) int { return strings.Count(name[:1], ".") }
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(hidden(a)-hidden(b), cmp.Compare(a, b)) })
	return names[:min(limit, len(names))]
}

// candidates returns the names worth scoring, those that hold the query itself first.
func (x *index) candidates(query string) []string {
	var literal, scattered []string
	for i, name := range x.folded {
		switch {
		case len(literal) == maxScored:
			return literal
		case strings.Contains(name, query):
			literal = append(literal, x.names[i])
		case len(literal)+len(scattered) < maxScored && holdsInOrder(name, query):
			scattered = append(scattered, x.names[i])
		}
	}
	return append(literal, scattered...)
}

func holdsInOrder(name, query string) bool {
	for i := range len(query) {
		at := strings.IndexByte(name, query[i])
		if at < 0 {
			return false
		}
		name = name[at+1:]
	}
	return true
}

func (w *Workspace) index(env environ.Env) *index {
	h := w.hub
	h.mu.Lock()
	x, cached := h.indexes[w.root]
	if !cached {
		x = &index{ready: make(chan struct{})}
		h.indexes[w.root] = x
	}
	h.mu.Unlock()
	if !cached {
		start := time.Now()
		x.fill(w, env)
		time.AfterFunc(max(namesMinAge, namesAgeFactor*time.Since(start)), func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			if h.indexes[w.root] == x {
				delete(h.indexes, w.root)
			}
		})
	}
	<-x.ready
	return x
}

func (x *index) fill(w *Workspace, env environ.Env) {
	defer close(x.ready)
	deadline := time.Now().Add(maxWalkTime)
	for entry := range w.Walk(context.Background(), env, w.root) {
		name := w.Display(entry.Path)
		if entry.IsDir {
			name += "/"
		}
		x.names = append(x.names, name)
		if n := len(x.names); n == maxNames || n%1024 == 0 && time.Now().After(deadline) {
			break
		}
	}
	slices.SortFunc(x.names, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	for _, name := range x.names {
		x.folded = append(x.folded, strings.ToLower(name))
	}
}

package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"agentls/internal/base/repo"
	"agentls/session/language"
)

// Plugin is what our plugin or extension adds to an editor. Its methods do not block.
type Plugin interface {
	// FilesChanged tells the editor that agentls has written files.
	FilesChanged()
	// Folders returns the folders that the editor has open, with links resolved.
	Folders() []string
	// Languages returns the language servers that the editor runs.
	Languages(w *Workspace) language.Source
}

// editorServers is the language servers of all the editors that know a workspace.
type editorServers struct{ w *Workspace }

// Ask implements language.Source.
func (s editorServers) Ask(ctx context.Context, question language.Question) (language.Answer, error) {
	return s.w.pluginsFor(question.Path).Ask(ctx, question)
}

// Diagnose implements language.Source.
func (s editorServers) Diagnose(ctx context.Context, paths []string) (language.Report, error) {
	return s.w.pluginsFor(paths...).Diagnose(ctx, paths)
}

// HasEditorServers reports whether an editor that shares its language servers knows this folder.
func (w *Workspace) HasEditorServers() bool { return len(w.pluginsFor()) > 0 }

// pluginsFor returns the editors that know this folder. One whose unsaved text of these files
// the agent reads comes first, then the one that sent the prompt, then one with a file open here.
func (w *Workspace) pluginsFor(paths ...string) language.Sources {
	w.hub.mu.Lock()
	plugins := maps.Clone(w.hub.followers)
	rank := map[Editor]int{}
	for path, buffers := range w.hub.buffers {
		for _, b := range buffers {
			if Holds(w.root, path) {
				rank[b.editor] = 1
			}
		}
	}
	w.hub.mu.Unlock()
	rank[w.prompter] = 2
	for _, path := range paths {
		if open := w.Buffers(path); len(open) > 0 && open[0].Unsaved {
			rank[open[0].editor] = 3
		}
	}
	var sources language.Sources
	byRank := func(a, b Editor) int { return cmp.Compare(rank[b], rank[a]) }
	for _, editor := range slices.SortedFunc(maps.Keys(plugins), byRank) {
		if plugin := plugins[editor]; w.isKnown(plugin.Folders(), rank[editor] > 0) {
			sources = append(sources, answering{w, editor, plugin.Languages(w)})
		}
	}
	return sources
}

// isKnown reports whether an editor with these folders may have language servers for the workspace.
// involved tells that it sent the prompt or has a file open here.
func (w *Workspace) isKnown(folders []string, involved bool) bool {
	top := repo.Top(w.root)
	checkout := repo.MainCheckout(top)
	for _, folder := range folders {
		// The servers of a checkout would take a worktree inside it for more of their own files.
		if checkout != "" && folder != top && Holds(folder, top) && Holds(checkout, folder) {
			return false
		}
		involved = involved || Holds(folder, w.root) || Holds(w.root, folder)
	}
	return involved
}

// answering is one editor's language servers, for as long as the editor answers.
type answering struct {
	w       *Workspace
	editor  Editor
	servers language.Source
}

// Ask implements language.Source.
func (a answering) Ask(ctx context.Context, question language.Question) (language.Answer, error) {
	if err := a.awake(ctx); err != nil {
		return language.Answer{}, err
	}
	answer, err := a.servers.Ask(ctx, question)
	answer.Partial = cmp.Or(answer.Partial, a.unseen())
	return answer, err
}

// Diagnose implements language.Source.
func (a answering) Diagnose(ctx context.Context, paths []string) (language.Report, error) {
	switch err := a.awake(ctx); {
	case errors.Is(err, language.ErrNoServer):
		return language.Report{}, nil
	case err != nil:
		return language.Report{Served: paths, Partial: ErrNoAnswer.Error()}, nil
	}
	report, err := a.servers.Diagnose(ctx, paths)
	if len(report.Checked) > 0 {
		report.Partial = cmp.Or(report.Partial, a.unseen())
	}
	return report, err
}

// awake tells a suspended editor from a slow language server, by a request that needs no server.
// That outlasts ctx, so that only the first few edits wait for a suspended editor.
func (a answering) awake(ctx context.Context) error {
	answered := make(chan error, 1)
	go func() { answered <- a.w.hub.ping(context.WithoutCancel(ctx), a.editor) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-answered:
		if errors.Is(err, ErrNoAnswer) {
			return language.ErrNoServer
		}
		return nil
	}
}

// unseen names unsaved text that the agent reads and this editor's servers do not.
func (a answering) unseen() string {
	for _, path := range a.w.UnsavedPaths() {
		open := a.w.Buffers(path)
		sees := func(b Buffer) bool { return b.editor == a.editor && SameText(b.Text, open[0].Text) }
		if len(open) > 0 && !slices.ContainsFunc(open, sees) {
			return "another editor has unsaved changes in " + a.w.Display(path)
		}
	}
	return ""
}

package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"agentls/internal/base/repo"
	"agentls/session/language"
)

// Plugin is what our plugin or extension adds to an editor. Its methods do not block.
type Plugin interface {
	// FilesChanged tells the editor that agentls has written files.
	FilesChanged()
	// TellOfDisk has the editor's language servers hear what has changed on disk.
	TellOfDisk(w *Workspace)
	// Folders returns the folders that the editor has open, with links resolved.
	Folders() []string
	// Languages returns the language servers that the editor runs.
	Languages(w *Workspace) language.Source
}

// editorServers is the language servers of all the editors that know a workspace.
type editorServers []answering

// editorServers returns the editors that know this folder: first the one that sent the prompt,
// then those with a file open here.
func (w *Workspace) editorServers() (all editorServers) {
	w.hub.mu.Lock()
	plugins := maps.Clone(w.hub.followers)
	hasFile := map[Editor]bool{}
	for path, buffers := range w.hub.buffers {
		for _, b := range buffers {
			hasFile[b.editor] = hasFile[b.editor] || Holds(w.root, path)
		}
	}
	w.hub.mu.Unlock()
	for editor, plugin := range plugins {
		if w.isKnown(plugin.Folders(), editor == w.prompter, hasFile[editor]) {
			all = append(all, answering{w, editor, plugin, plugin.Languages(w)})
		}
	}
	return all.led(func(e Editor) bool { return hasFile[e] }).led(func(e Editor) bool { return e == w.prompter })
}

// HasEditorServers reports whether an editor that shares its language servers knows this folder.
func (w *Workspace) HasEditorServers() bool { return len(w.editorServers()) > 0 }

// TellEditorServers is for a write that no question follows, such as an undo. An editor's servers may watch no files,
// and would show the person the errors of texts that are gone.
func (w *Workspace) TellEditorServers() {
	for _, a := range w.editorServers() {
		a.plugin.TellOfDisk(w)
	}
}

// isKnown reports whether an editor with these folders may have language servers for the workspace.
func (w *Workspace) isKnown(folders []string, prompted, hasFile bool) bool {
	has := func(test func(folder string) bool) bool { return slices.ContainsFunc(folders, test) }
	top := repo.Top(w.root)
	checkout := repo.MainCheckout(top)
	switch {
	case has(func(folder string) bool { return Holds(w.root, folder) || Holds(top, folder) && Holds(folder, w.root) }):
		return true
	case checkout == "":
		return prompted || hasFile || has(func(folder string) bool { return Holds(folder, w.root) })
	}
	// The servers of a checkout would take a worktree inside it for more of their own files.
	return hasFile && !has(func(folder string) bool { return Holds(checkout, folder) && Holds(folder, top) })
}

// led returns the editors with some of them first.
func (s editorServers) led(leads func(Editor) bool) editorServers {
	var first, rest editorServers
	for _, a := range s {
		if leads(a.editor) {
			first = append(first, a)
		} else {
			rest = append(rest, a)
		}
	}
	return append(first, rest...)
}

// about returns the editors to ask about some files. One whose unsaved text of them the agent reads comes first.
func (s editorServers) about(paths ...string) (sources language.Sources) {
	for _, a := range s.led(func(editor Editor) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			open := s[0].w.Buffers(path)
			return len(open) > 0 && open[0].Unsaved && open[0].editor == editor
		})
	}) {
		sources = append(sources, a)
	}
	return sources
}

// Ask implements language.Source.
func (s editorServers) Ask(ctx context.Context, question language.Question) (language.Answer, error) {
	return s.about(question.Path).Ask(ctx, question)
}

// Diagnose implements language.Source.
func (s editorServers) Diagnose(ctx context.Context, paths []string) (language.Report, error) {
	return s.about(paths...).Diagnose(ctx, paths)
}

// URIIn returns an editor's name for a file, or "" if it does not have the file open.
func (w *Workspace) URIIn(editor Editor, path string) string {
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	for _, b := range w.hub.buffers[path] {
		if b.editor == editor {
			return b.URI
		}
	}
	return ""
}

// answering is one editor's language servers, for as long as the editor answers.
type answering struct {
	w       *Workspace
	editor  Editor
	plugin  Plugin
	servers language.Source
}

// Ask implements language.Source.
func (a answering) Ask(ctx context.Context, question language.Question) (language.Answer, error) {
	if err := a.awake(ctx); err != nil {
		return language.Answer{}, err
	}
	answer, err := a.servers.Ask(ctx, question)
	answer.Partial = cmp.Or(answer.Partial, a.unseen(question.Path))
	return answer, err
}

// Diagnose implements language.Source.
func (a answering) Diagnose(ctx context.Context, paths []string) (language.Report, error) {
	switch err := a.awake(ctx); {
	case errors.Is(err, language.ErrNoServer):
		return language.Report{}, nil
	case err != nil:
		return language.Report{Served: paths, Partial: ErrNoAnswer.Error()}, nil //nolint:nilerr // Time has run out.
	}
	report, err := a.servers.Diagnose(ctx, paths)
	report.Partial = cmp.Or(report.Partial, a.unseen(report.Checked...))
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

// unseen names unsaved text, in a file like one of these, that the agent reads and this editor's servers do not.
func (a answering) unseen(like ...string) string {
	for _, path := range a.w.UnsavedPaths() {
		if !slices.ContainsFunc(like, func(other string) bool { return filepath.Ext(other) == filepath.Ext(path) }) {
			continue
		}
		open := a.w.Buffers(path)
		sees := func(b Buffer) bool { return b.editor == a.editor && SameText(b.Text, open[0].Text) }
		if len(open) > 0 && !slices.ContainsFunc(open, sees) {
			return "another editor has unsaved changes in " + a.w.Display(path)
		}
	}
	return ""
}

package editor

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentls/internal/base/bug"
	"agentls/server/api"
	"agentls/session/workspace"
)

// noteTimeout is how long a question is held back for the editor to note changes on disk.
const noteTimeout = 500 * time.Millisecond

// folder is one that the editor has open.
type folder struct {
	// named is the path as the editor spells it, and path the same with links resolved.
	named, path string
}

// ChangeFolders follows the folders that the editor has open.
func (e *Editor) ChangeFolders(event protocol.WorkspaceFoldersChangeEvent) {
	folders := slices.Clone(orZero(e.folders.Load()))
	for _, removed := range event.Removed {
		folders = slices.DeleteFunc(folders, func(f folder) bool { return f.path == pathOf(string(removed.URI)) })
	}
	for _, added := range event.Added {
		if added.URI.IsFile() {
			folders = append(folders, folder{added.URI.FsPath(), pathOf(string(added.URI))})
		}
	}
	e.folders.Store(&folders)
}

// Folders implements workspace.Plugin.
func (e *Editor) Folders() (paths []string) {
	for _, f := range orZero(e.folders.Load()) {
		paths = append(paths, f.path)
	}
	return paths
}

// uriOf returns the editor's name for a file. Under any other, its language servers would see a second file.
func (e *Editor) uriOf(files *workspace.Workspace, path string) string {
	if name := files.URIIn(e, path); name != "" {
		return name
	}
	for _, f := range orZero(e.folders.Load()) {
		if rest, inside := workspace.Within(f.path, path); inside {
			return string(uri.File(filepath.Join(f.named, rest)))
		}
	}
	return string(uri.File(path))
}

// pathOf returns the file that a URI names, with links resolved, or "" if it names none.
func pathOf(name string) string {
	if parsed, err := uri.Parse(name); err == nil && parsed.IsFile() {
		return workspace.RealPath(parsed.FsPath())
	}
	return ""
}

func pathsOf(uris []string) (paths []string) {
	for _, name := range uris {
		if path := pathOf(name); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// TellOfDisk implements workspace.Plugin.
func (e *Editor) TellOfDisk(files *workspace.Workspace) {
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), serverWait)
		defer cancel()
		// What a survey has no time for, the next one finds.
		_ = bug.Contain("telling an editor of the disk", func() { _ = e.survey(ctx, files) })
	}()
}

// survey names the files that have changed since the editor was last asked about a workspace.
// Its language servers may watch no files, or hear of them late.
func (e *Editor) survey(ctx context.Context, files *workspace.Workspace) error {
	select {
	case e.surveying <- struct{}{}:
		defer func() { <-e.surveying }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if e.surveys[files.Root()] == nil {
		e.surveys[files.Root()] = &workspace.Survey{Since: e.connected}
	}
	changes, err := e.surveys[files.Root()].Changes(ctx, files, e.env)
	if len(changes) == 0 {
		return err
	}
	var params api.DiskChangedParams
	for _, change := range changes {
		params.Changes = append(params.Changes, api.FileEvent{URI: e.uriOf(files, change.Path), Type: int(change.Kind)})
	}
	// The survey names each change once, so the request is not dropped with ctx. An older plugin refuses it.
	_ = e.call(context.WithoutCancel(ctx), noteTimeout, string(api.EditorDiskChanged), params, nil)
	return nil
}

package editor

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentls/internal/base/bug"
	"agentls/internal/base/safetext"
	"agentls/internal/base/wake"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/workspace"
)

// source marks the diagnostics that are a reviewer's findings.
const source = "agentls"

// lineEnd is a column past any line's end, which LSP takes for the end itself.
const lineEnd = 1 << 24

// finding is one as an editor has it.
type finding struct {
	state.Comment
	sessionID string
}

// published is what an editor has been told of findings.
type published struct {
	sending sync.Mutex
	// folder is the editor's. It is "" for a client that gets no diagnostics.
	folder string
	byURI  map[uri.URI][]finding
	// held keeps the sessions open whose findings a plain editor shows, since it attaches to none.
	held  map[string]*session.Session
	woken wake.Signal
}

// PublishFindings has findings sent as diagnostics from now on. An editor gets those of the sessions that
// it is attached to. A plain one that has never attached gets those of all open sessions in its folder.
func (c *Actions) PublishFindings(folder string) {
	p := &c.published
	p.sending.Lock()
	defer p.sending.Unlock()
	if p.folder != "" || !c.editor.extensions && !c.editor.plain {
		return
	}
	p.folder, p.held = folder, map[string]*session.Session{}
	c.work.Go(func() {
		defer c.sessions.Findings.Watch(p.woken.Raise)()
		defer c.release()
		_ = bug.Contain("publishing findings", func() { // The log has it.
			for c.ctx.Err() == nil {
				c.publish()
				select {
				case <-p.woken:
				case <-c.ctx.Done():
				}
			}
		})
	})
}

// publish sends the diagnostics of each file whose findings have changed.
func (c *Actions) publish() {
	p := &c.published
	p.sending.Lock()
	defer p.sending.Unlock()
	if p.folder == "" {
		return
	}
	now, kept := map[uri.URI][]finding{}, map[string]*session.Session{}
	all := c.sessions.Findings.All()
	for _, id := range slices.Sorted(maps.Keys(all)) {
		attached, inFolder := c.shows(id, all[id].Cwd)
		if inFolder {
			if kept[id] = p.held[id]; kept[id] == nil {
				kept[id], _ = c.sessions.Acquire(id) // It fails for one that was just deleted.
			}
			delete(p.held, id)
		} else if !attached {
			continue
		}
		for _, comment := range all[id].Findings {
			name := p.uriOf(all[id].Cwd, comment.Path)
			now[name] = append(now[name], finding{comment, id})
		}
	}
	c.mu.Lock()
	before := p.byURI
	p.byURI = now
	c.mu.Unlock()
	for name := range before {
		if now[name] == nil {
			c.send(name, nil)
		}
	}
	for name, findings := range now {
		if !reflect.DeepEqual(findings, before[name]) {
			c.send(name, findings)
		}
	}
	p.hold(kept)
}

// hold releases the sessions that were held, in favour of others.
func (p *published) hold(others map[string]*session.Session) {
	for _, s := range p.held {
		if s != nil {
			s.Release()
		}
	}
	p.held = others
}

func (c *Actions) release() {
	p := &c.published
	p.sending.Lock()
	defer p.sending.Unlock()
	p.hold(nil)
	p.folder = ""
}

// shows tells whether the editor is to show a session's findings, and why.
func (c *Actions) shows(sessionID, cwd string) (attached, inFolder bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.attaches || !c.editor.plain {
		return slices.Contains(c.attached, sessionID), false
	}
	folder := workspace.RealPath(c.published.folder)
	return false, workspace.Holds(folder, cwd) || workspace.Holds(cwd, folder)
}

// uriOf returns a file's name as the editor knows it, whose folder may lie behind a link.
func (p *published) uriOf(cwd, path string) uri.URI {
	if !filepath.IsAbs(path) {
		path = filepath.Join(cwd, path)
	}
	if within, inside := workspace.Within(workspace.RealPath(p.folder), path); inside {
		path = filepath.Join(p.folder, within)
	}
	return uri.File(path)
}

func (c *Actions) send(name uri.URI, findings []finding) {
	params := &protocol.PublishDiagnosticsParams{URI: name, Diagnostics: []protocol.Diagnostic{}}
	for _, f := range findings {
		standing := "kept"
		if f.Proposed {
			standing = "proposed"
		}
		if f.Outdated {
			standing += ", outdated"
		}
		params.Diagnostics = append(params.Diagnostics, protocol.Diagnostic{
			Range: protocol.Range{
				Start: protocol.Position{Line: uint32(f.Line - 1)},
				End:   protocol.Position{Line: uint32(f.EndLine - 1), Character: lineEnd},
			},
			Severity: protocol.DiagnosticSeverity(f.Severity), Source: protocol.NewOptional(source),
			Message: protocol.String(safetext.Text(f.Text + " (" + f.Author + ", " + standing + ")")),
		})
	}
	c.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
}

package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/position"
	"agentls/internal/base/rpc"
	"agentls/internal/base/wake"
	"agentls/session/language"
)

// inbox takes what a server says by itself.
type inbox struct {
	// config returns the sections that the server may ask for.
	config  func() object
	heard   guarded.Value[heard]
	changed wake.Watchers
}

// heard is the sum of that.
type heard struct {
	// published is by path, and working by the token of the progress.
	published map[string]publication
	working   map[string]work
	// pulls tells that the server takes textDocument/diagnostic.
	pulls bool
	// listed is pyright's sign that it is loaded. status is rust-analyzer's, or what gopls has logged.
	listed bool
	status status
	cargo  cargoRun
	// lateSince is when the server first let a deadline pass. It is zero once it has said anything.
	lateSince time.Time
}

type publication struct {
	// version is 0 if the server gave none.
	version     int
	diagnostics []language.Diagnostic
	// outdated tells that the server has been sent the file since.
	outdated bool
}

type work struct {
	Kind  string `json:"kind"`
	Title string `json:"title"`
}

type status struct {
	Quiescent bool   `json:"quiescent"`
	Health    string `json:"health"`
	Message   string `json:"message"`
}

// params has the fields of all the messages that are read.
type params struct {
	status
	URI           string          `json:"uri"`
	Version       int             `json:"version"`
	Diagnostics   []diagnostic    `json:"diagnostics"`
	Token         json.RawMessage `json:"token"`
	Value         work            `json:"value"`
	Registrations []struct {
		Method string `json:"method"`
	} `json:"registrations"`
	Items []struct {
		Section string `json:"section"`
	} `json:"items"`
}

type diagnostic struct {
	Range struct {
		Start position.Position `json:"start"`
	} `json:"range"`
	Severity int    `json:"severity"`
	Message  string `json:"message"`
	Source   string `json:"source"`
}

func diagnosticsOf(path string, list []diagnostic) (all []language.Diagnostic) {
	for _, d := range list {
		all = append(all, language.Diagnostic{
			Path: path, Line: int(d.Range.Start.Line) + 1, Severity: cmp.Or(d.Severity, 1),
			Message: d.Message, Source: d.Source,
		})
	}
	return all
}

// handle does nothing for a server but answer it. Above all it changes no file.
func (in *inbox) handle(_ context.Context, request *jsonrpc2.Request) (any, error) {
	var p params
	if err := rpc.Unmarshal(request.Params(), &p); err == nil {
		in.change(func(h *heard) { h.take(request.Method(), p) })
	}
	switch method := request.Method(); {
	case !request.IsCall():
		return nil, nil
	case method == "workspace/configuration":
		sections := make([]any, len(p.Items))
		for i, item := range p.Items {
			sections[i] = in.config()[item.Section]
		}
		return sections, nil
	case method == "workspace/applyEdit":
		return object{"applied": false, "failureReason": "agentls lets no language server edit"}, nil
	case strings.HasPrefix(method, "client/"), strings.HasSuffix(method, "/refresh"),
		method == "window/workDoneProgress/create", method == "window/showMessageRequest":
		return nil, nil
	}
	return nil, jsonrpc2.ErrMethodNotFound
}

func (h *heard) take(method string, p params) {
	h.lateSince = time.Time{}
	switch method {
	case "textDocument/publishDiagnostics":
		if name, err := uri.Parse(p.URI); err == nil && strings.HasPrefix(p.URI, "file:") {
			h.published[name.FsPath()] = publication{version: p.Version, diagnostics: diagnosticsOf(name.FsPath(), p.Diagnostics)}
		}
	case "$/progress":
		h.cargo.take(string(p.Token), p.Value)
		if p.Value.Kind == "begin" {
			h.working[string(p.Token)] = p.Value
		} else if p.Value.Kind == "end" {
			delete(h.working, string(p.Token))
		}
	case "client/registerCapability":
		for _, registration := range p.Registrations {
			h.pulls = h.pulls || registration.Method == "textDocument/diagnostic"
		}
	case "window/logMessage":
		h.listed = h.listed || pyrightListed().MatchString(p.Message)
		if _, cause, failed := strings.Cut(p.Message, goplsCannotLoad); failed {
			h.status = status{Health: "error", Message: cause}
		}
	case "experimental/serverStatus":
		h.status = p.status
	}
}

func (in *inbox) change(change func(*heard)) {
	in.heard.With(change)
	in.changed.Notify()
}

// await waits until something holds.
func (in *inbox) await(ctx context.Context, holds func(*heard) bool) error {
	changed := wake.NewSignal()
	defer in.changed.Add(changed.Raise)()
	for !guarded.Get(&in.heard, holds) {
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// awaitBriefly tells whether something comes to hold in the time that a warm server needs.
func (in *inbox) awaitBriefly(ctx context.Context, holds func(*heard) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	return in.await(ctx, holds) == nil
}

// publication returns the last for a file, and whether it counts.
func (in *inbox) publication(path string) (last publication, counts bool) {
	in.heard.With(func(h *heard) { last, counts = h.published[path], !h.awaits(path) })
	return last, counts
}

func (in *inbox) status() status {
	return guarded.Get(&in.heard, func(h *heard) status { return h.status })
}

// work returns the title of something that the server is at, or "".
func (in *inbox) work() (title string) {
	in.heard.With(func(h *heard) {
		for _, w := range h.working {
			title = max(title, cut.Head(cut.FirstLine(cmp.Or(w.Title, "indexing")), 80))
		}
	})
	return title
}

// diagnostics returns all that are published, but for those of some files.
func (in *inbox) diagnostics(but []string) (all []language.Diagnostic) {
	in.heard.With(func(h *heard) {
		for path, published := range h.published {
			if !slices.Contains(but, path) {
				all = append(all, published.diagnostics...)
			}
		}
	})
	return all
}

// outdate has what is published for some files count no more.
func (in *inbox) outdate(paths ...string) {
	in.change(func(h *heard) {
		for _, path := range paths {
			if was, known := h.published[path]; known {
				was.outdated = true
				h.published[path] = was
			}
		}
	})
}

// awaits tells that nothing which counts is published for a file.
func (h *heard) awaits(path string) bool {
	last, known := h.published[path]
	return !known || last.outdated
}

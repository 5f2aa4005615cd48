package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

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
	// listed is pyright's sign that it is loaded, and status is rust-analyzer's.
	listed bool
	status status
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
	Kind    string `json:"kind"`
	Title   string `json:"title"`
	Message string `json:"message"`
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
	case "experimental/serverStatus":
		h.status = p.status
	}
}

// works tells whether the server is at some work of a sort.
func (h *heard) works(sort func(work) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(h.working)), sort)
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

func (in *inbox) work() []work {
	return guarded.Get(&in.heard, func(h *heard) []work { return slices.Collect(maps.Values(h.working)) })
}

// diagnostics returns all that are published.
func (in *inbox) diagnostics() (all []language.Diagnostic) {
	in.heard.With(func(h *heard) {
		for _, published := range h.published {
			all = append(all, published.diagnostics...)
		}
	})
	return all
}

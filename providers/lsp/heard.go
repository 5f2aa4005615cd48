package lsp

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"agentls/internal/base/position"
	"agentls/session/language"
)

// heard is the sum of what a server has said by itself.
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
	// urgent counts the urgent questions that wait for their turn.
	urgent int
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

func (h *heard) take(method string, p params) {
	h.lateSince = time.Time{}
	switch method {
	case "textDocument/publishDiagnostics":
		if name, err := uri.Parse(p.URI); err == nil && strings.HasPrefix(p.URI, "file:") {
			path := name.FsPath()
			h.published[path] = publication{version: p.Version, diagnostics: diagnosticsOf(path, p.Diagnostics)}
		}
	case "$/progress":
		h.cargo.take(string(p.Token), p.Value)
		switch p.Value.Kind {
		case "begin":
			h.working[string(p.Token)] = p.Value
		case "end":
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

// awaits tells that nothing which counts is published for a file.
func (h *heard) awaits(path string) bool {
	last, known := h.published[path]
	return !known || last.outdated
}

package lsp

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/rpc"
	"agentls/internal/base/settings"
)

// fakeRig has this test binary as the server of *.txt, with a fault or "". It runs unconfined.
func fakeRig(r *rig, fault string) *rig {
	r.cfg.Settings.Sandbox.Enabled, r.trusted = false, true
	r.cfg.Env = r.cfg.Env.With("GORACE", "atexit_sleep_ms=0")
	r.cfg.Settings.LanguageServers = map[string]settings.LanguageServer{
		"fake": {Command: []string{os.Args[0], "fake", fault}, Files: []string{"*.txt"}},
	}
	return r
}

// fake is a language server that finds an error in each line that says "bad". A text can have it crash or stall.
type fake struct {
	fault string
	conn  *rpc.Conn
	texts map[string]string
	said  map[string]string
	asked int
	// These are the last request that it has left unanswered, and the last that was cancelled.
	pending, cancelled int64
}

func serveFake(fault string) {
	if fault == "broken" {
		fmt.Fprintln(os.Stderr, "error: no such component")
		os.Exit(1)
	}
	f := &fake{fault: fault, conn: rpc.NewConn(pipes{os.Stdin, os.Stdout})}
	f.texts, f.said = map[string]string{}, map[string]string{}
	f.conn.Go(context.Background(), f.handle)
	<-f.conn.Gone()
	os.Exit(0)
}

func (f *fake) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	var p struct {
		TextDocument struct {
			URI     string `json:"uri"`
			Text    string `json:"text"`
			Version int    `json:"version"`
		} `json:"textDocument"`
		ID             int64 `json:"id"`
		ContentChanges []struct {
			Text string `json:"text"`
		} `json:"contentChanges"`
	}
	_ = rpc.Unmarshal(request.Params(), &p)
	doc := p.TextDocument
	switch request.Method() {
	case "initialize":
		if f.fault == "mute" {
			time.Sleep(time.Hour)
		}
		return object{"capabilities": object{}}, nil
	case "textDocument/didOpen":
		f.check(ctx, doc.URI, doc.Text, doc.Version)
	case "textDocument/didChange":
		f.check(ctx, doc.URI, p.ContentChanges[0].Text, doc.Version)
	case "textDocument/didClose":
		delete(f.texts, doc.URI)
		delete(f.said, doc.URI)
	case "textDocument/hover":
		jsonrpc2.Async(ctx)
		return f.probe(doc.URI), nil
	case "textDocument/definition":
		f.pending, _ = request.ID().Number()
		jsonrpc2.Async(ctx)
		time.Sleep(time.Hour)
	case "$/cancelRequest":
		f.cancelled = p.ID
	case "textDocument/references":
		return f.pending != 0 && f.cancelled == f.pending, nil
	case "textDocument/rename":
		return f.rename(doc.URI)
	}
	if request.IsCall() {
		return nil, jsonrpc2.ErrMethodNotFound
	}
	return nil, nil
}

func (f *fake) check(ctx context.Context, uri, text string, version int) {
	switch {
	case strings.HasPrefix(text, "crash"):
		fmt.Fprintln(os.Stderr, "panic: out of luck")
		os.Exit(2)
	case strings.HasPrefix(text, "stall"):
		time.Sleep(time.Hour)
	}
	f.texts[uri] = text
	found := []object{}
	for i, line := range strings.Split(text, "\n") {
		if line == "bad" {
			found = append(found, object{"range": object{"start": object{"line": i}}, "message": "it is bad"})
		}
	}
	publish := func(version int, found []object) {
		params := object{"uri": uri, "version": version, "diagnostics": found}
		_ = f.conn.Notify(ctx, "textDocument/publishDiagnostics", params)
	}
	switch {
	case f.fault == "thrifty" && f.said[uri] == fmt.Sprint(found):
	case f.fault == "behind" && version > 1:
		publish(version-1, nil)
		time.Sleep(30 * time.Millisecond)
		fallthrough
	default:
		publish(version, found)
	}
	f.said[uri] = fmt.Sprint(found)
}

// rename answers with the text that it has, and changes the file on disk at the first time.
func (f *fake) rename(uri string) (any, error) {
	switch f.asked++; f.asked {
	case 1:
		return nil, &jsonrpc2.Error{Code: -32801, Message: "content modified"}
	case 2:
		_ = os.WriteFile("a.txt", []byte("newer"), 0o600)
	}
	return f.texts[uri], nil
}

// probe tells what the server has and can do.
func (f *fake) probe(uri string) object {
	var edit struct {
		Applied bool `json:"applied"`
	}
	_, err := f.conn.Call(context.Background(), "workspace/applyEdit", object{"edit": object{}}, &edit)
	read := func(name string) string {
		content, _ := os.ReadFile(os.ExpandEnv(name))
		return string(content)
	}
	conn, _ := net.Dial("tcp", os.Getenv("PORT_OF_TEST"))
	return object{
		"open": len(f.texts), "text": f.texts[uri], "edits": err != nil || edit.Applied, "connects": conn != nil,
		"writes": os.WriteFile("written", nil, 0o600) == nil, "env": strings.Join(os.Environ(), " "),
		"files": read(".env") + read("$HOME/.ssh/id_rsa") + read("private/plan.txt") + read("a.txt"),
	}
}

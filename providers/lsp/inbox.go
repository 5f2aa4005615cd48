package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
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

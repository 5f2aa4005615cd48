package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.lsp.dev/uri"

	"agentls/internal/base/guarded"
	"agentls/session/language"
)

// quiet is how long a server that may keep unchanged diagnostics to itself gets to publish new ones.
const quiet = 500 * time.Millisecond

// findings gather while servers work, so that a deadline loses none.
type findings struct {
	report guarded.Value[language.Report]
}

func (f *findings) add(checked []string, diagnostics []language.Diagnostic) {
	f.report.With(func(r *language.Report) {
		r.Checked = append(r.Checked, checked...)
		r.Diagnostics = append(r.Diagnostics, diagnostics...)
	})
}

// diagnose checks files. With none, it checks those that are open.
func (s *server) diagnose(ctx context.Context, files Files, paths []string, found *findings) error {
	if _, err := s.refresh(files); err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = slices.DeleteFunc(slices.Sorted(maps.Keys(s.documents)), func(path string) bool { return !s.checks(path) })
	}
	opened, err := s.open(files, paths)
	if err != nil {
		return err
	}
	if err := s.awaitLoad(ctx); err != nil {
		return err
	}
	check := s.check
	if check == nil {
		check = checkAsOffered
	}
	if err := check(ctx, s, opened, found); err != nil {
		return err
	}
	// A file that is gone has no errors.
	found.add(slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return exists(path) || slices.Contains(opened, path)
	}), nil)
	if doubt := s.doubt(); doubt != "" {
		return partial(doubt)
	}
	return nil
}

// checkAsOffered pulls diagnostics if the server lets us, and else waits for them.
func checkAsOffered(ctx context.Context, s *server, paths []string, found *findings) error {
	if err := s.barrier(ctx); err != nil { // It may offer that only after its start.
		return err
	}
	if guarded.Get(&s.inbox.heard, func(h *heard) bool { return h.pulls }) {
		return eachFile(pull)(ctx, s, paths, found)
	}
	return s.awaitPublished(ctx, paths, found)
}

// eachFile makes a check of one that takes a single file. That is repeated only once some text has changed.
func eachFile(
	check func(context.Context, *server, string) ([]language.Diagnostic, error),
) func(context.Context, *server, []string, *findings) error {
	return func(ctx context.Context, s *server, paths []string, found *findings) error {
		for _, path := range paths {
			doc := s.documents[path]
			if doc.checkedAt < s.changedAt || doc.checkedAt == 0 {
				diagnostics, err := check(ctx, s, path)
				if err != nil {
					return err
				}
				doc.diagnostics, doc.checkedAt = diagnostics, s.clock
			}
			found.add([]string{path}, doc.diagnostics)
		}
		return nil
	}
}

func pull(ctx context.Context, s *server, path string) ([]language.Diagnostic, error) {
	var report struct {
		Items []diagnostic `json:"items"`
	}
	err := s.call(ctx, "textDocument/diagnostic", object{"textDocument": object{"uri": uri.File(path)}}, &report)
	return diagnosticsOf(path, report.Items), err
}

// awaitPublished waits until the server has published for the present version of each open file.
func (s *server) awaitPublished(ctx context.Context, paths []string, found *findings) error {
	for _, path := range paths {
		// Only a new version tells what it makes of a change in another file.
		if doc := s.documents[path]; doc.sentAt < s.changedAt {
			if err := s.change(path, doc.text); err != nil {
				return err
			}
		}
	}
	patient, cancel := context.WithTimeout(ctx, quiet)
	defer cancel()
	idle := func(h *heard) bool { return len(h.working) == 0 }
	for _, path := range paths {
		var last publication
		fresh := func(h *heard) (known bool) {
			last, known = h.published[path]
			return known && !last.outdated && (last.version == 0 || last.version == s.documents[path].version)
		}
		err := s.inbox.await(patient, fresh)
		if err != nil && (s.pushes || !last.outdated) { // One that has never spoken of the file may be loading.
			err = s.inbox.await(ctx, fresh)
		}
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			if err = s.inbox.await(ctx, idle); err == nil && !guarded.Get(&s.inbox.heard, fresh) {
				return partial(s.name + " has said nothing since the change, which may mean that its findings are the same")
			}
		}
		if err != nil {
			return err
		}
		found.add([]string{path}, last.diagnostics)
	}
	return nil
}

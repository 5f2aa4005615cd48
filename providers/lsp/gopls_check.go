package lsp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"agentls/session/language"
	"agentls/session/workspace"
)

// checkGo checks the packages of some open files, and no others.
func checkGo(ctx context.Context, s *server, paths []string, found *findings) error {
	if !isUrgent(ctx) {
		err := s.givingWay(ctx, func(ctx context.Context) error { return passGo(ctx, s, paths, found) })
		if errors.Is(err, errGaveWay) {
			return cmp.Or(endGoPass(s), err)
		}
		return err
	}
	// A pass tells nothing until its end. The folders with new text go first, in case time runs out.
	edited := map[string]bool{}
	for _, path := range paths {
		edited[filepath.Dir(path)] = edited[filepath.Dir(path)] || s.documents[path].sentAt == s.clock
	}
	var first, rest []string
	for _, path := range paths {
		if edited[filepath.Dir(path)] {
			first = append(first, path)
		} else {
			rest = append(rest, path)
		}
	}
	if err := passGo(ctx, s, first, found); err != nil {
		return err
	}
	return passGo(ctx, s, rest, found)
}

// passGo has gopls check some open files' packages. It publishes for each file that it is told of, whether or
// not anything is new, so the files beside them show which belong to those packages.
func passGo(ctx context.Context, s *server, paths []string, found *findings) error {
	if len(paths) == 0 {
		return nil
	}
	named := changes{}
	for _, path := range paths {
		named[path] = workspace.Changed
		for _, other := range cmp.Or(s.disk.folders[filepath.Dir(path)], &folder{}).files {
			if s.serves(other) {
				named[other] = workspace.Changed
			}
		}
	}
	all := slices.Sorted(maps.Keys(named))
	if err := flushGo(ctx, s); err != nil { // What comes after this is not about older text.
		return err
	}
	paths, skipped, err := placeGo(ctx, s, paths)
	if err != nil {
		return err
	}
	s.inbox.outdate(all...)
	if err := s.announce(named); err != nil {
		return err
	}
	if err := awaitGoPass(ctx, s, paths); err != nil {
		return err
	}
	if err := flushGo(ctx, s); err != nil {
		return err
	}
	checked := map[string][]language.Diagnostic{}
	for _, path := range all {
		if last, fresh := s.inbox.publication(path); fresh && !slices.Contains(skipped, path) {
			checked[path] = last.diagnostics
		}
	}
	if endsCycle(s, checked) {
		return errReplace
	}
	for _, path := range slices.Sorted(maps.Keys(checked)) {
		found.add([]string{path}, explainImports(s.root, checked[path]))
	}
	for _, path := range skipped {
		found.skip(path, "gopls finds it in no package that it can load; go vet may tell why")
	}
	return nil
}

// endGoPass tells gopls of a file that is nothing to it. That ends a pass, but not in the midst of publishing.
func endGoPass(s *server) error {
	return s.announce(changes{filepath.Join(s.root, ".none"): workspace.Changed})
}

// flushGo returns once all that gopls's passes will publish has come.
func flushGo(ctx context.Context, s *server) error {
	if err := endGoPass(s); err != nil {
		return err
	}
	return s.barrier(ctx)
}

// awaitGoPass waits until gopls has published for some files. It asks about those that the pass skips in silence.
func awaitGoPass(ctx context.Context, s *server, paths []string) error {
	published := func(h *heard) bool { return !slices.ContainsFunc(paths, h.awaits) }
	if !s.inbox.awaitBriefly(ctx, published) {
		for _, path := range paths { // It may only be slow, and asking would start a slower analysis.
			if err := loadGo(ctx, s, path); err != nil && !refusal(err) {
				return err
			}
		}
		s.inbox.awaitBriefly(ctx, published)
	}
	for _, path := range paths {
		if _, fresh := s.inbox.publication(path); !fresh {
			diagnostics, err := pull(ctx, s, path)
			if err != nil {
				return err
			}
			s.inbox.change(func(h *heard) { h.published[path] = publication{diagnostics: diagnostics} })
		}
	}
	return nil
}

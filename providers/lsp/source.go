// Package lsp runs language servers for sessions whose editor has none, and is their client.
//
// A Source picks a file's kind of server and its project, and the Pool has one process for each such launch.
// Before each question, the server is told what has changed on disk and in editors.
package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"agentls/internal/base/guarded"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/language"
	"agentls/session/workspace"
)

const (
	// maxWait is the deadline of a caller that has none.
	maxWait = time.Minute
	// margin is what a caller keeps of its time, to use a partial answer.
	margin = 20 * time.Millisecond
)

// source is the pool as one turn sees it.
type source struct {
	pool  *Pool
	cfg   config.Config
	files Files
	gate  boundary.ServerGate
}

// Source returns the servers for a turn's settings and files.
func (p *Pool) Source(cfg config.Config, files Files, gate boundary.ServerGate) workspace.Servers {
	return source{p, cfg, files, gate}
}

// Installed implements workspace.Servers.
func (s source) Installed() bool {
	return slices.ContainsFunc(Survey(s.cfg, s.gate.Trusted), func(status Status) bool { return status.Wanted })
}

// Ask implements language.Source.
func (s source) Ask(ctx context.Context, question language.Question) (language.Answer, error) {
	l, err := s.launchFor(question.Path)
	if err == nil && question.Method == language.Rename && !workspace.Holds(l.root, question.Path) {
		err = errOutside
	}
	if err != nil {
		return language.Answer{}, fmt.Errorf("%w: %w", language.ErrNoServer, err)
	}
	limited, cancel := limit(ctx)
	defer cancel()
	limited = urgently(limited)
	answered := make(chan language.Answer, 1) // The job may outlast this call.
	err = s.pool.use(limited, l, func(ctx context.Context, server *server) error {
		answer, err := server.ask(ctx, s.files, question)
		if err == nil {
			answered <- answer
		}
		return err
	})
	why, isPartial := errors.AsType[partial](err)
	switch {
	case err == nil:
		return <-answered, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return language.Answer{}, ctx.Err()
	case isPartial:
		return language.Answer{Result: json.RawMessage("null"), Partial: string(why)}, nil
	}
	return language.Answer{}, err
}

// Diagnose implements language.Source.
func (s source) Diagnose(ctx context.Context, paths []string) (language.Report, error) {
	limited, cancel := limit(ctx)
	defer cancel()
	if deadline, _ := limited.Deadline(); time.Until(deadline) < urgentWithin {
		limited = urgently(limited)
	}
	tasks, unchecked, served := s.divide(paths)
	var found findings
	errs := make([]error, len(tasks))
	var group sync.WaitGroup
	for i, t := range tasks {
		group.Go(func() {
			errs[i] = s.pool.use(limited, t.launch, func(ctx context.Context, server *server) error {
				return server.diagnose(ctx, s.files, t.paths, &found)
			})
		})
	}
	group.Wait()
	if errors.Is(ctx.Err(), context.Canceled) {
		return language.Report{}, ctx.Err()
	}
	report := guarded.Get(&found.report, func(r *language.Report) language.Report {
		maps.Copy(unchecked, r.Unchecked)
		return language.Report{Diagnostics: slices.Clone(r.Diagnostics), Checked: slices.Clone(r.Checked)}
	})
	report.Whole, report.Served = map[string]string{}, served
	for i, err := range errs {
		switch why, isPartial := errors.AsType[partial](err); {
		case err == nil && tasks[i].launch.whole:
			for _, path := range tasks[i].paths {
				if unchecked[path] == "" {
					report.Whole[path] = tasks[i].launch.root
				}
			}
		case errors.Is(err, language.ErrNoServer):
			report.Served = append(report.Served, tasks[i].paths...)
			for _, path := range tasks[i].paths {
				unchecked[path] = strings.TrimPrefix(err.Error(), language.ErrNoServer.Error()+": ")
			}
		case isPartial:
			report.Partial = cmp.Or(report.Partial, string(why))
		case err != nil:
			report.Partial = cmp.Or(report.Partial, fmt.Sprintf("%s failed: %v", tasks[i].launch.name, err))
		}
	}
	slices.SortStableFunc(report.Diagnostics, func(a, b language.Diagnostic) int { return cmp.Compare(a.Path, b.Path) })
	report.Unchecked = unchecked
	return report, nil
}

// limit ends a little before ctx does.
func limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, has := ctx.Deadline(); has {
		return context.WithDeadline(ctx, deadline.Add(-margin))
	}
	return context.WithTimeout(ctx, maxWait)
}

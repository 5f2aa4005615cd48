package terminals

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/config"
	"agentls/session/state"
)

const maxExternals = 100

// externals are agents that run as programs of their own, such as delegates. The newest is last.
type externals []external

type external struct {
	state.Session
	// prompt is the headline of a delegate's task, by which its first report is recognised.
	prompt string
	// ownID is the program's id for its session, known from that report on.
	ownID string
}

// Report takes what an agent's hook says of its own program.
func (r *Registry) Report(report state.Report) error {
	known := []state.SessionStatus{state.SessionRunning, state.SessionWaiting, state.SessionIdle, state.SessionEnded}
	if !slices.Contains(known, report.Status) {
		return problem.InvalidParams.Errorf("unknown status %q; use running, waiting, idle or ended", report.Status)
	}
	policy, err := settings.LoadPolicy(r.PolicyDir)
	if err != nil {
		return err
	}
	if !policy.AllowHooks {
		return problem.Forbidden.Errorf("this machine's policy does not allow hooks; ask its administrator")
	}
	r.putExternal(report, "")
	return nil
}

// putExternal adds or updates an entry. The prompt is set for a delegate that is about to start.
func (r *Registry) putExternal(report state.Report, prompt string) {
	defer r.ListChanged()
	title := cut.Headline(report.Title)
	now := time.Now().UnixMilli()
	entry := external{prompt: cut.Headline(prompt), Session: state.Session{
		ID: report.ID, Agent: cut.Headline(report.Agent), Cwd: report.Cwd, External: true, CreatedAt: now,
	}}
	if cwd, err := config.RealFolder(report.Cwd); err == nil {
		entry.Cwd = cwd
	}
	r.externals.With(func(all *externals) {
		i := all.index(report.ID)
		if i < 0 && prompt == "" && title != "" {
			i = slices.IndexFunc(*all, func(other external) bool {
				return other.prompt == title && other.Agent == entry.Agent && other.Status != state.SessionEnded
			})
		}
		if i >= 0 {
			entry = (*all)[i]
			entry.prompt = ""
			entry.ownID = report.ID
			*all = slices.Delete(*all, i, i+1)
		}
		entry.Title = cmp.Or(entry.Title, title)
		entry.Status = report.Status
		entry.UpdatedAt = now
		*all = append((*all)[max(0, len(*all)-maxExternals+1):], entry)
	})
}

// endExternal marks a delegate whose terminal has closed.
func (r *Registry) endExternal(id string) {
	r.externals.With(func(all *externals) {
		if i := all.index(id); i >= 0 {
			(*all)[i].Status = state.SessionEnded
			(*all)[i].UpdatedAt = time.Now().UnixMilli()
			r.ListChanged()
		}
	})
}

func (all externals) index(id string) int {
	return slices.IndexFunc(all, func(e external) bool { return e.ID == id || e.ownID != "" && e.ownID == id })
}

// Externals lists the agents in or below a folder, or with "" all, whose title has each word of a query.
func (r *Registry) Externals(folder, query string) (found []state.Session) {
	words := strings.Fields(strings.ToLower(query))
	r.externals.With(func(all *externals) {
		for _, entry := range *all {
			entry.Title = cmp.Or(entry.Title, entry.Agent)
			lacks := func(word string) bool { return !strings.Contains(strings.ToLower(entry.Title), word) }
			// A delegate starts where its terminal is, which is often a subfolder.
			below, _ := filepath.Rel(cmp.Or(folder, entry.Cwd), entry.Cwd)
			if filepath.IsLocal(below) && !slices.ContainsFunc(words, lacks) {
				found = append(found, entry.Session)
			}
		}
	})
	return found
}

// FindExternal returns what has the host show an agent's terminal, or nil if the id is none of Externals.
func (r *Registry) FindExternal(id string) (show func(context.Context) error, _ error) {
	if !guarded.Get(&r.externals, func(all *externals) bool { return all.index(id) >= 0 }) {
		return nil, nil
	}
	t := r.first(func(t *hosted) bool { return t.id == id })
	if t == nil {
		return nil, problem.NoTerminal.Errorf(
			"that agent is a program of its own, and its terminal is closed or not one of ours")
	}
	return func(ctx context.Context) error { return t.owner.Host.Focus(ctx, t.terminalID) }, nil
}

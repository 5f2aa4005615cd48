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
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/tasks"
)

const maxExternals = 100

// externals are agents that run as programs of their own, such as delegates. The newest is last.
type externals []external

type external struct {
	tasks.External
	// prompt is the headline of a delegate's task, by which its first report is recognised.
	prompt string
	// ownID is the program's id for its session, known from that report on.
	ownID string
}

// Report takes what an agent's hook says of its own program.
func (r *Registry) Report(from *client.Client, report state.Report) error {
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
	entry := newExternal(from, report)
	r.externals.With(func(all *externals) {
		title := entry.Title
		i := all.index(report.ID)
		if i < 0 && title != "" {
			i = slices.IndexFunc(*all, func(other external) bool {
				return other.prompt == title && other.Agent == entry.Agent && other.Status != state.SessionEnded
			})
		}
		if i >= 0 {
			entry = (*all)[i]
		}
		entry.Title = cmp.Or(entry.Title, title)
		entry.prompt, entry.ownID = "", report.ID
		entry.Reports, entry.Lost = true, false
		entry.Quiet = entry.Quiet && report.Status == state.SessionEnded
		r.put(all, entry, report.Status)
	})
	return nil
}

func newExternal(from *client.Client, report state.Report) external {
	info := state.Session{
		ID: report.ID, Title: cut.Headline(report.Title), Agent: cut.Headline(report.Agent), Cwd: report.Cwd,
		External: true, CreatedAt: time.Now().UnixMilli(),
	}
	if cwd, err := config.RealFolder(report.Cwd); err == nil {
		info.Cwd = cwd
	}
	return external{External: tasks.External{Session: info, Sender: from}}
}

// put gives an entry a status, and makes it the newest.
func (r *Registry) put(all *externals, entry external, status state.SessionStatus) {
	before := entry.Status
	entry.Status, entry.UpdatedAt = status, time.Now().UnixMilli()
	*all = append(slices.DeleteFunc(*all, func(other external) bool { return other.ID == entry.ID }), entry)
	if len(*all) > maxExternals {
		oldest := (*all)[0].External
		oldest.Status, oldest.Quiet = state.SessionEnded, true
		r.Post(oldest, "")
		*all = slices.Delete(*all, 0, 1)
	}
	entry.Title = cmp.Or(entry.Title, entry.Agent)
	r.Post(entry.External, before)
	r.ListChanged()
}

// endExternal marks a delegate whose terminal has closed. The change may say why that is no news.
func (r *Registry) endExternal(id string, change func(*external)) {
	r.externals.With(func(all *externals) {
		if i := all.index(id); i >= 0 {
			entry := (*all)[i]
			change(&entry)
			r.put(all, entry, state.SessionEnded)
		}
	})
}

func quietly(e *external) { e.Quiet = true }

// StopExternal closes a delegate's terminal. Any other agent it can only take off the list.
func (r *Registry) StopExternal(ctx context.Context, id string) (text string, err error) {
	var title string
	r.externals.With(func(all *externals) {
		if i := all.index(id); i >= 0 {
			(*all)[i].Quiet = true
			title = "“" + cmp.Or((*all)[i].Title, (*all)[i].Agent) + "”"
		}
	})
	text = "Took " + title + " off the list until it reports again; only its own terminal can stop it"
	if t := r.first(func(t *hosted) bool { return t.id == id }); t != nil {
		text, err = "Closed the terminal of "+title, t.owner.Host.Close(ctx, t.terminalID)
	}
	if err == nil {
		r.endExternal(id, quietly)
	}
	return text, err
}

// ClaimDelegate hands out, once, the entry of agentls itself as a delegate. Its session takes the entry's place.
func (r *Registry) ClaimDelegate(id string) (delegate state.Session, found bool) {
	r.externals.With(func(all *externals) {
		if i := all.index(id); i >= 0 && (*all)[i].Unborn {
			delegate, found = (*all)[i].Session, true
			*all = slices.Delete(*all, i, i+1)
		}
	})
	return delegate, found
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
			here := filepath.IsLocal(below) || entry.Project == folder
			if here && !entry.Unborn && !slices.ContainsFunc(words, lacks) {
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

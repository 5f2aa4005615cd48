package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"agentls/internal/base/settings"
	"agentls/providers/model"
)

// entry is what the catalogue says of a model. Prices are dollars for a million tokens.
type entry struct {
	id                             string
	window                         int64
	input, cached, written, output float64
	reasons                        bool
	// efforts are those that the model takes, where they are known.
	efforts []string
}

// catalogue is catwalk's list of models, which is part of the binary. Decoding it
// takes some milliseconds and megabytes, so that is done when a provider is first
// asked for, and only that provider's entries are kept.
type catalogue struct {
	mu      sync.Mutex
	entries map[string][]entry
}

// list returns a provider's models. The catalogue knows none of a server that the person runs.
func (c *catalogue) list(p provider) []entry {
	if p.local || p.defaultModel == "" && p.onThisMachine() {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string][]entry{}
	}
	if _, loaded := c.entries[p.vendor]; !loaded {
		c.entries[p.vendor] = load(p.vendor)
	}
	return c.entries[p.vendor]
}

// find looks a model up with or without the date of its snapshot. An unlisted one gets the zero entry.
func (c *catalogue) find(p provider, id string) entry {
	entries := c.list(p)
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.id == id }); i >= 0 {
		return entries[i]
	}
	sameButForDate := func(e entry) bool { return isSnapshot(e.id, id) || isSnapshot(id, e.id) }
	if i := slices.IndexFunc(entries, sameButForDate); i >= 0 {
		return entries[i]
	}
	return entry{}
}

// isSnapshot tells whether id is an alias followed by a date, as Anthropic or OpenAI writes it.
func isSnapshot(id, alias string) bool {
	date, ok := strings.CutPrefix(id, alias)
	return ok && slices.ContainsFunc([]string{"-20060102", "-2006-01-02"}, func(layout string) bool {
		_, err := time.Parse(layout, date)
		return err == nil
	})
}

func load(name string) (entries []entry) {
	for _, listed := range embedded.GetAll() {
		if string(listed.ID) != name {
			continue
		}
		for _, m := range listed.Models {
			entries = append(entries, entry{
				id: m.ID, window: m.ContextWindow, reasons: m.CanReason, efforts: m.ReasoningLevels,
				input: m.CostPer1MIn, output: m.CostPer1MOut,
				cached: cacheReadPrice(m), written: max(m.CostPer1MIn, m.CostPer1MInCached),
			})
		}
	}
	return entries
}

// cacheReadPrice is the lowest of the prices for input, because catwalk's entries
// differ in which of two fields holds it.
func cacheReadPrice(m catwalk.Model) float64 {
	return min(cmp.Or(m.CostPer1MInCached, m.CostPer1MIn), cmp.Or(m.CostPer1MOutCached, m.CostPer1MIn))
}

func (e entry) cost(reply model.Reply) float64 {
	cached, written := float64(reply.Usage.CachedTokens), float64(reply.CacheWrites)
	fresh := float64(reply.Usage.InputTokens) - cached - written
	return (fresh*e.input + cached*e.cached + written*e.written + float64(reply.Usage.OutputTokens)*e.output) / 1e6
}

// nearest returns the highest effort of the model's that is not above the wanted one, or else
// its lowest, so that one setting suits every model.
func (e entry) nearest(wanted string) (found string) {
	switch {
	case e.id != "" && !e.reasons:
		return ""
	case len(e.efforts) == 0:
		return wanted
	}
	all := settings.Efforts()
	for i, effort := range all {
		if slices.Contains(e.efforts, effort) && (found == "" || i <= slices.Index(all, wanted)) {
			found = effort
		}
	}
	return found
}

// metered adds cost and context window to a model's usage. It looks them up after
// a reply, so that the first request does not wait for the catalogue.
type metered struct {
	model.Model
	// window is the one from the settings, or 0.
	window int64
	entry  func() entry
}

func (m *metered) Window() int64 {
	if m.window > 0 {
		return m.window
	}
	return m.entry().window
}

func (m *metered) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	reply, err := m.Model.Reply(ctx, request, show)
	if err == nil {
		reply.Usage.ContextWindow = m.Window()
		reply.Usage.Cost = cmp.Or(reply.Usage.Cost, m.entry().cost(reply))
	}
	return reply, err
}

// Package catalogue knows models' context windows, efforts and prices. It starts from catwalk's list,
// which is part of the binary, and lays over it what has changed since and what the person has downloaded.
// It knows no addresses, so nothing in it can change where a key is sent.
package catalogue

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"agentls/internal/base/environ"
)

// Catalogue is ready to use as its zero value. Decoding the lists takes some milliseconds and
// megabytes, so that is done when a vendor is first asked for, and only that vendor's entries are kept.
type Catalogue struct {
	mu sync.Mutex
	// from is the download that the entries were made with.
	from    stamp
	entries map[string][]Entry
}

// Offered returns the models of a vendor that are worth choosing.
func (c *Catalogue) Offered(env environ.Env, vendor string) []Entry {
	isEnding := func(e Entry) bool { return e.dropped || End(e.ID) != "" }
	return slices.DeleteFunc(slices.Clone(c.list(env, vendor)), isEnding)
}

// Find looks a model up in a vendor's list and then in its maker's, since clouds and gateways
// pass on the maker's limits and, by and large, its prices. An unlisted one gets the zero Entry.
func (c *Catalogue) Find(env environ.Env, vendor, id string) Entry {
	if found := find(c.list(env, vendor), id); found.ID != "" {
		return found
	}
	return find(c.list(env, Maker(id)), plainName(id))
}

// find takes a model with and without the date of its snapshot for the same.
func find(entries []Entry, id string) Entry {
	if i := index(entries, id); i >= 0 {
		return entries[i]
	}
	sameButForDate := func(e Entry) bool { return undated(e.ID) == id || e.ID == undated(id) }
	if i := slices.IndexFunc(entries, sameButForDate); i >= 0 {
		return entries[i]
	}
	return Entry{}
}

func index(entries []Entry, id string) int {
	return slices.IndexFunc(entries, func(e Entry) bool { return e.ID == id })
}

func (c *Catalogue) list(env environ.Env, vendor string) []Entry {
	if vendor == "" {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := stampOf(path(env)); c.entries == nil || now != c.from {
		c.from, c.entries = now, map[string][]Entry{}
	}
	if _, loaded := c.entries[vendor]; !loaded {
		c.entries[vendor] = load(vendor, readDownload(c.from.path).Vendors[vendor])
	}
	return c.entries[vendor]
}

// load puts a vendor's lists together, the newest first. A model that catwalk has dropped keeps its price.
func load(vendor string, downloaded []Entry) []Entry {
	old := entriesOf(embedded.GetAll())[vendor]
	for i := range old {
		old[i].dropped = len(downloaded) > 0
	}
	var all []Entry
	for _, e := range slices.Concat(downloaded, changes(vendor), old) {
		if i := index(all, e.ID); i < 0 {
			all = append(all, e)
		} else {
			all[i].Window, all[i].Price = cmp.Or(all[i].Window, e.Window), cmp.Or(all[i].Price, e.Price)
		}
	}
	return all
}

// entriesOf returns each vendor's entries.
func entriesOf(providers []catwalk.Provider) map[string][]Entry {
	vendors := map[string][]Entry{}
	for _, p := range providers {
		for _, m := range p.Models {
			if m.ID == "" || strings.ContainsFunc(m.ID, func(r rune) bool { return r < ' ' || r > '~' }) {
				continue
			}
			vendors[string(p.ID)] = append(vendors[string(p.ID)], Entry{
				ID: m.ID, Window: max(m.ContextWindow, 0), Price: priceOf(m),
				Reasons: m.CanReason, Efforts: m.ReasoningLevels,
			})
		}
	}
	return vendors
}

// priceOf returns nil for a price that catwalk does not know, which it writes as it does that of a free model.
func priceOf(m catwalk.Model) *Price {
	in := m.CostPer1MIn
	switch {
	case min(in, m.CostPer1MOut, m.CostPer1MInCached, m.CostPer1MOutCached) < 0:
		return nil
	case in == 0 && !strings.HasSuffix(m.ID, "free"):
		return nil
	}
	// Entries differ in which of two fields holds the price of cached input.
	cached := min(cmp.Or(m.CostPer1MInCached, in), cmp.Or(m.CostPer1MOutCached, in))
	return &Price{Input: in, Output: m.CostPer1MOut, Cached: cached, Written: max(in, m.CostPer1MInCached)}
}

package catalogue

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/settings"
	"agentls/providers/model"
)

// Entry is what is known of a model.
type Entry struct {
	ID string `json:"id"`
	// Window is the context window in tokens, or 0 if it is unknown.
	Window int64 `json:"window"`
	// Price is nil if it is unknown.
	Price   *Price `json:"price,omitzero"`
	Reasons bool   `json:"reasons,omitzero"`
	// Efforts are those that the model takes, where they are known.
	Efforts []string `json:"efforts,omitzero"`

	// dropped tells that the newest list no longer has the model.
	dropped bool
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// Cached is for input that is read from the provider's cache, and Written for input that goes into it.
	Cached  float64 `json:"cached"`
	Written float64 `json:"written"`
}

// Cost returns what a reply has cost, or 0 if the price is unknown.
func (e Entry) Cost(reply model.Reply) float64 {
	if e.Price == nil {
		return 0
	}
	cached, written := float64(reply.Usage.CachedTokens), float64(reply.CacheWrites)
	fresh := max(float64(reply.Usage.InputTokens)-cached-written, 0)
	input := fresh*e.Price.Input + cached*e.Price.Cached + written*e.Price.Written
	output := float64(reply.Usage.OutputTokens) * e.Price.Output
	for _, s := range surcharges() {
		if reply.Usage.InputTokens > s.above && strings.HasPrefix(plainName(e.ID), s.family) {
			input, output = input*s.input, output*s.output
		}
	}
	return (input + output) / 1e6
}

// CacheSaving returns how much less a reply would have cost, had all its input come from the cache.
func (e Entry) CacheSaving(reply model.Reply) float64 {
	cached := reply
	cached.Usage.CachedTokens, cached.CacheWrites = reply.Usage.InputTokens, 0
	return e.Cost(reply) - e.Cost(cached)
}

// Nearest returns the highest effort of the model's that is not above the wanted one, or else
// its lowest, so that one setting suits every model.
func (e Entry) Nearest(wanted string) (found string) {
	switch {
	case e.ID != "" && !e.Reasons:
		return ""
	case len(e.Efforts) == 0:
		return wanted
	}
	all := settings.Efforts()
	for i, effort := range all {
		if slices.Contains(e.Efforts, effort) && (found == "" || i <= slices.Index(all, wanted)) {
			found = effort
		}
	}
	return found
}

// Describe returns the entry as a picker shows it.
func (e Entry) Describe() string {
	var parts []string
	if e.Window > 0 {
		parts = append(parts, fmt.Sprintf("%dk context", e.Window/1000))
	}
	if e.Price != nil {
		parts = append(parts, fmt.Sprintf("$%.4g in, $%.4g out", e.Price.Input, e.Price.Output))
	}
	if end := End(e.ID); end > time.Now().Format(time.DateOnly) {
		parts = append(parts, "ends on "+end)
	} else if end != "" {
		parts = append(parts, "retired")
	}
	return strings.Join(parts, ", ")
}

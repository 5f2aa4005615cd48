package catalogue

import (
	"slices"
	"strings"
)

// checked is the day on which this file was last compared with the vendors' SDKs and price lists.
// A download from before it is ignored. Move it also when go.mod gets a newer catwalk.
const checked = "2026-12-31"

// changes returns the models that the catwalk in go.mod lacks, or has an old price or window for.
func changes(vendor string) []Entry {
	const (
		claude, gpt, gemini = 1_000_000, 1_050_000, 1_048_576
		toHigh              = "low medium high"
		toMax               = toHigh + " xhigh max"
	)
	entry := func(id string, window int64, input, output, cached, written float64, efforts string) Entry {
		price := Price{Input: input, Output: output, Cached: cached, Written: written}
		return Entry{ID: id, Window: window, Price: &price, Reasons: true, Efforts: strings.Fields(efforts)}
	}
	return map[string][]Entry{
		"anthropic": {
			entry("claude-sonnet-5-5", claude, 2, 10, 0.1, 2.5, toMax),
			entry("claude-opus-5-5", claude, 4, 20, 0.2, 5, toMax),
			entry("claude-haiku-5-5", claude, 0.1, 0.5, 0.01, 0.125, toMax),
			entry("claude-fable-5-2", claude, 8, 40, 0.2, 10, toMax),
			entry("claude-fable-5-1", claude, 10, 50, 0.25, 12.5, toMax),
			entry("claude-mythos-5-1", claude, 10, 50, 0.25, 12.5, toMax),
			entry("claude-sonnet-4-6", claude, 3, 15, 0.3, 3.75, toHigh+" max"),
			entry("claude-opus-4-6", claude, 5, 25, 0.5, 6.25, toHigh+" max"),
		},
		"openai": {
			entry("gpt-6.2-sol", gpt, 2, 10, 0.1, 2.5, toMax),
			entry("gpt-6.3-astra", gpt, 8, 40, 0.4, 10, toMax),
			entry("gpt-6.2-astra", gpt, 8, 40, 0.4, 10, toMax),
			entry("gpt-6.1-sol", gpt, 2, 10, 0.1, 2.5, toMax),
			entry("gpt-6.1-terra", gpt, 1, 5, 0.05, 1.25, toMax),
			entry("gpt-6-astra", gpt, 10, 50, 1, 12.5, toMax),
			entry("gpt-6-sol", gpt, 2, 10, 0.2, 2.5, "none "+toMax),
			entry("gpt-6-luna", gpt, 0.1, 0.5, 0.01, 0.125, "none "+toMax),
			entry("gpt-5.6-terra", gpt, 2, 12, 0.2, 2.5, "none "+toMax),
			entry("gpt-5.6-luna", gpt, 0.2, 1.2, 0.02, 0.25, "none "+toMax),
			entry("gpt-5.2-pro", 400_000, 21, 168, 21, 21, "medium high xhigh"),
		},
		"gemini": {
			entry("gemini-3.8-flash", gemini, 1.5, 7.5, 0.15, 1.5, toHigh),
			entry("gemini-4-carbon", gemini, 4, 20, 0.2, 4, toHigh),
			entry("gemini-4-neon", gemini, 3, 15, 0.15, 3, toHigh+" xhigh"),
			entry("gemini-4-hydrogen", gemini, 1.5, 7.5, 0.075, 1.5, toHigh+" xhigh"),
			entry("gemini-3.7-flash", gemini, 1.5, 7.5, 0.15, 1.5, toHigh),
			entry("gemini-3.5-flash", gemini, 1.5, 9, 0.15, 1.5, "minimal "+toHigh),
			entry("gemini-3.1-pro-preview", gemini, 2, 12, 0.2, 2, toHigh),
		},
		"openrouter": {
			entry("anthropic/claude-sonnet-5.5", claude, 2, 10, 0.1, 2.5, toMax),
			entry("anthropic/claude-opus-5.5", claude, 4, 20, 0.2, 5, toMax),
			entry("anthropic/claude-haiku-5.5", claude, 0.1, 0.5, 0.01, 0.125, toMax),
			entry("openai/gpt-6.2-sol", gpt, 2, 10, 0.1, 2.5, toMax),
		},
	}[vendor]
}

// surcharge multiplies the prices of a whole request whose input is above so many tokens.
type surcharge struct {
	// family starts the names of the models that have it.
	family        string
	above         int64
	input, output float64
}

// surcharges lists those for long requests, which catwalk does not know.
func surcharges() []surcharge {
	return []surcharge{
		{"gpt-5", 272_000, 2, 1.5},
		{"gpt-6", 272_000, 2, 1.5},
		{"claude-haiku-5-5", 100_000, 5, 5},
		{"gemini-3.1-pro", 200_000, 2, 1.5},
	}
}

// End returns the day on which a model's maker has ended it or will, or "" if none is announced.
// Where the day is not known, it is the one by which the model was gone.
func End(id string) string {
	name := undated(plainName(id))
	for day, names := range map[string]string{
		"2026-07-23": "gpt-5-codex gpt-5.1-codex gpt-5.1-codex-max gpt-5.1-codex-mini gpt-5.2-codex",
		"2026-10-15": "gemini-3-pro-preview",
		"2026-10-20": "claude-opus-4 claude-sonnet-4 claude-opus-4-1",
		"2026-10-23": "o3-mini o4-mini gpt-4.1-nano",
		"2026-11-30": "claude-sonnet-4-5",
		"2026-12-01": "gemini-2.5-pro gemini-2.5-flash",
		"2026-12-11": "o3 gpt-5 gpt-5-mini gpt-5-nano",
		"2026-12-15": "gemini-4-argon",
		"2027-01-14": "gpt-4.1 gpt-4.1-mini gpt-4o gpt-4o-mini",
		"2027-01-22": "claude-opus-4-5",
		"2027-04-01": "gpt-5.1 gpt-5.3-codex gpt-5.4-nano",
		"2027-05-07": "gemini-3.1-flash-lite",
	} {
		if slices.Contains(strings.Fields(names), name) {
			return day
		}
	}
	return ""
}

// Package report holds a benchmark's figures, judges them against the targets, and presents them.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// The programs that the targets name. Floor is a bare echo loop, and no contestant.
const (
	Ours  = "agentls"
	Crush = "crush"
	Floor = "echo"
)

// The scenarios.
const (
	Start      = "start"
	Idle       = "idle"
	Steps80    = "steps-80"
	History80  = "history-80"
	Rest       = "rest"
	Stream     = "stream"
	Bursts     = "bursts"
	Contended  = "contended"
	Approval   = "approval"
	Question   = "question"
	Steps800   = "steps-800"
	History800 = "history-800"
	Stream800  = "stream-800"
)

// Figure names a quantity, with its unit. For each, less is better.
type Figure string

// The figures.
const (
	P50         Figure = "p50 ms"
	P95         Figure = "p95 ms"
	P99         Figure = "p99 ms"
	Max         Figure = "max ms"
	Dropped     Figure = "dropped"
	CPU         Figure = "CPU %"
	Memory      Figure = "PSS MiB"
	BytesPerKey Figure = "bytes/key"
	Lag         Figure = "reply lag ms"
	WakeUps     Figure = "wake-ups/s"
)

func allFigures() []Figure {
	return []Figure{P50, P95, P99, Max, Dropped, CPU, Memory, BytesPerKey, Lag, WakeUps}
}

// Figures are what one scenario measured of one program.
type Figures map[Figure]float64

// Spread returns the nearest-rank percentiles of at least one time.
func Spread(times []time.Duration) Figures {
	sorted := slices.Sorted(slices.Values(times))
	percentile := func(p int) float64 {
		rank := (p*len(sorted) + 99) / 100
		return float64(sorted[rank-1]) / float64(time.Millisecond)
	}
	return Figures{P50: percentile(50), P95: percentile(95), P99: percentile(99), Max: percentile(100)}
}

// Outcome holds figures, or the reason why there are none.
type Outcome struct {
	Figures Figures `json:"figures,omitzero"`
	Unable  string  `json:"unable,omitzero"`
	Failed  string  `json:"failed,omitzero"`
}

func (o Outcome) String() string {
	if o.Figures == nil {
		return o.absence() + ": " + cmp.Or(o.Unable, o.Failed)
	}
	var parts []string
	for _, figure := range allFigures() {
		if value, ok := o.Figures[figure]; ok {
			parts = append(parts, fmt.Sprint(figure, " ", number(value)))
		}
	}
	return strings.Join(parts, ", ")
}

// absence is what stands in place of a figure.
func (o Outcome) absence() string {
	switch {
	case o.Failed != "":
		return "failed"
	case o.Unable != "":
		return "n/a"
	}
	return "not run"
}

// Program is one program's outcomes, by scenario.
type Program struct {
	Name     string             `json:"name"`
	Version  string             `json:"version,omitzero"`
	Outcomes map[string]Outcome `json:"outcomes"`
}

// Run is one run of the benchmark.
type Run struct {
	Started   time.Time `json:"started"`
	Seconds   float64   `json:"seconds"`
	Machine   string    `json:"machine"`
	Scenarios []string  `json:"scenarios"`
	Programs  []Program `json:"programs"`
}

// Save writes the run as JSON.
func (r Run) Save(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// Load reads what Save wrote.
func Load(path string) (Run, error) {
	var r Run
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return Run{}, fmt.Errorf("%s is not a benchmark's JSON: %w", path, err)
	}
	return r, nil
}

func (r Run) contestants() []Program {
	return slices.DeleteFunc(slices.Clone(r.Programs), func(p Program) bool { return p.Name == Floor })
}

// program returns the program of this name, which has no outcomes if it did not run.
func (r Run) program(name string) Program {
	if i := slices.IndexFunc(r.Programs, func(p Program) bool { return p.Name == name }); i >= 0 {
		return r.Programs[i]
	}
	return Program{Name: name}
}

// number gives about three digits, and never shows a small value as none.
func number(value float64) string {
	switch {
	case value >= 100 || value == float64(int(value)):
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	case value < 0.005:
		return "<0.01"
	}
	return fmt.Sprintf("%.2f", value)
}

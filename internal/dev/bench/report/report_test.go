package report

import (
	"encoding/xml"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpreadTakesTheNearestRank(t *testing.T) {
	for count, want := range map[int]Figures{
		1:   {P50: 1, P95: 1, P99: 1, Max: 1},
		5:   {P50: 3, P95: 5, P99: 5, Max: 5},
		100: {P50: 50, P95: 95, P99: 99, Max: 100},
		208: {P50: 104, P95: 198, P99: 206, Max: 208},
	} {
		var times []time.Duration
		for n := count; n > 0; n-- {
			times = append(times, time.Duration(n)*time.Millisecond)
		}
		assert.Equal(t, want, Spread(times), "%d times", count)
	}
}

func example() Run {
	p95 := func(ms float64) Outcome { return Outcome{Figures: Figures{P95: ms, Dropped: 0}} }
	return Run{
		Machine:   "a <small> one",
		Scenarios: []string{Start, Idle, History80, Rest, Stream, Approval, Question, History800},
		Programs: []Program{
			{Name: Floor, Outcomes: map[string]Outcome{Idle: p95(0.1)}},
			{Name: Ours, Outcomes: map[string]Outcome{
				Start: {Failed: "it ended"}, Idle: p95(0.5), History80: p95(1), Approval: p95(0.75), Question: p95(1),
				Rest:       {Figures: Figures{CPU: 0.001, WakeUps: 0}},
				Stream:     {Figures: Figures{P95: 1, Memory: 60, Dropped: 2}},
				History800: {Figures: Figures{P95: 0.5, Dropped: 1}},
			}},
			{Name: "pi", Outcomes: map[string]Outcome{
				Idle: p95(1), History80: p95(2), Stream: {Failed: "too slow"}, Approval: {Unable: "it has none"},
			}},
			{Name: Crush, Outcomes: map[string]Outcome{Idle: p95(20), History80: p95(30), Stream: {Figures: Figures{Memory: 90}}}},
		},
	}
}

func TestTargetsAreJudged(t *testing.T) {
	rows := example().targetRows()
	for _, want := range [][]string{
		{"key p95, idle (ms)", "0.50", "1", "20", "1/2 of best peer", "0.50", "met"},
		{"key p95, after 80 calls (ms)", "1", "2", "30", "1/3 of best peer", "0.50", "**missed** by 0.33"},
		{"key p95, streaming (ms)", "1", "failed", "not run", "1/4 of best peer", "", "not judged"},
		{"key p95, approval waiting (ms)", "0.75", "n/a", "not run", "1.25 × own idle, or +0.3", "1.50", "met"},
		{"key p95, question waiting (ms)", "1", "not run", "not run", "1.25 × own idle, or +0.3", "2", "**missed** by 0.20"},
		{"dropped keys", "3", "0", "0", "0", "", "**missed** by 3"},
		{"CPU at rest (%)", "<0.01", "not run", "not run", "0", "", "**missed** by <0.01"},
		{"memory, streaming (MiB)", "60", "failed", "90", "2/3 of crush", "0.67", "met"},
		{"start until typing shows (ms)", "failed", "not run", "not run", "1/3 of best peer", "", "**failed**"},
	} {
		i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == want[0] })
		require.Positive(t, i, want[0])
		assert.Equal(t, want, rows[i])
	}
}

func TestMarkdownSaysWhyAFigureIsMissing(t *testing.T) {
	assert.Contains(t, example().Markdown(), "- pi (stream) failed: too slow.\n- pi (approval) n/a: it has none.\n")
}

func TestChartDrawsBarsToScale(t *testing.T) {
	var svg struct {
		Panels []struct {
			Bars []struct {
				Texts []string `xml:"text"`
				Bar   struct {
					Path   string `xml:"d,attr"`
					Dashes string `xml:"stroke-dasharray,attr"`
				} `xml:"path"`
			} `xml:"g"`
		} `xml:"g"`
	}
	require.NoError(t, xml.Unmarshal([]byte(example().Chart()), &svg))
	idle, streaming := svg.Panels[0].Bars, svg.Panels[1].Bars
	assert.Equal(t, []string{Ours, "0.50 ms"}, idle[0].Texts)
	for i, path := range []string{"M76 6.5h10.8", "M76 6.5h21.7", "M76 6.5h130.0"} {
		assert.Equal(t, path, idle[i].Bar.Path)
		assert.Equal(t, i == 2, idle[i].Bar.Dashes != "none", "only the bar that is off the scale is broken")
	}
	assert.Equal(t, []string{"pi", "failed"}, streaming[1].Texts)
	assert.Equal(t, "M76 6.5h0.0", streaming[1].Bar.Path)
}

func TestARunSurvivesSaving(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	require.NoError(t, example().Save(path))
	loaded, err := Load(path)
	require.NoError(t, err)
	assert.Equal(t, example(), loaded)
}

package diagnose

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/language"
	"agentls/session/state"
	"agentls/session/workspace"
)

const (
	heading = "New errors after this edit:\n"
	partial = "The check for errors is partial"
)

// inBubble runs a test on a fake clock, so that its times are exact under any load.
func inBubble(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestOnlyNewErrorsAreTold(t *testing.T) {
	inBubble(t, "lines move, and one message comes twice", func(t *testing.T) {
		r := newRig(t, "a.py", "x = use old\r\n")
		assert.Equal(t, heading+"a.py:2: error: no old", r.edit("a.py", "\r\ny = use old\r\nx = use old\r\n"))
		assert.Empty(t, r.edit("a.py", "z = use old\r\nx = use old\r\n"), "its line has changed, and it is still old")
		assert.Empty(t, r.next())
	})
	inBubble(t, "a dependent is looked at for the first time", func(t *testing.T) {
		r := newRig(t, "lib/shapes.py", "def area\n", "app/main.py", "import shapes\nuse old\nuse area\n",
			"app/other.py", "area = 1\n", "lib/notes.md", "area")
		assert.Equal(t, heading+"app/main.py:3: error: no area", r.edit("lib/shapes.py", "def size\n"))
		assert.Equal(t, []string{"app/main.py", "lib/shapes.py"}, r.shown())
	})
	inBubble(t, "files come, move and go", func(t *testing.T) {
		r := newRig(t, "a.py", "def f\nuse old\n", "b.py", "use f\n")
		assert.Equal(t, heading+"new.py:1: error: no g", r.edit("new.py", "use g\n"))
		gone, moved := r.plan("a.py", ""), r.plan("c.py", "use old\n")
		gone.Deleted, moved.MovedFrom = true, gone.Path
		r.apply(moved, gone)
		assert.Equal(t, heading+"b.py:1: error: no f", r.next())
	})
	inBubble(t, "a series is checked at its end", func(t *testing.T) {
		r := newRig(t, "a.py", "def f\n", "b.py", "use f\n", "c.py", "use f\n")
		r.Hold(true)
		assert.Empty(t, r.edit("a.py", "def g\n"))
		assert.Empty(t, r.edit("c.py", "\nuse f\n"))
		r.Hold(false)
		assert.Equal(t, "New errors after your latest edits:\nc.py:2: error: no f", r.edit("b.py", "use g\n"))
	})
	inBubble(t, "a file that the search missed is edited next", func(t *testing.T) {
		r := newRig(t, "lib/shapes.py", "def f\n", "app/b.py", "use f\nuse old\n")
		r.apply(r.plan("lib/shapes.py", ""))
		r.apply(r.plan("app/b.py", "\nuse f\nuse old\n"))
		assert.Equal(t, "After the agent's edits: 1 error that may be older\napp/b.py:2: no f", r.Collect(t.Context()).Notice())
	})
	inBubble(t, "a server that checks its whole project is shown no dependent", func(t *testing.T) {
		r := newRig(t, "a.py", "def f\n", "b.py", "use f\n", "c.py", "use f\nuse old\n", "d.py", "")
		r.whole = true
		r.apply(r.plan("a.py", ""))
		assert.Equal(t, "New errors after your latest edits:\nb.py:1: error: no f\nc.py:1: error: no f", r.edit("d.py", "\n"))
		assert.Equal(t, []string{"a.py", "d.py"}, r.shown())
	})
	inBubble(t, "an edit that nobody asked about", func(t *testing.T) {
		r := newRig(t, "a.py", "def f\n", "b.py", "use old\nuse f\n")
		edit := r.plan("a.py", "def g\n")
		r.write("a.py", "def g\n")
		r.Reported(edit)
		assert.Equal(t, "These errors may come from this edit, or be older: their files had not been checked before.\n"+
			"b.py:2: error: no f\n\n"+
			"Left out: 1 error of unknown age, away from what you changed. The diagnostics tool lists all.", r.next())
	})
	inBubble(t, "no server, no search", func(t *testing.T) {
		r := newRig(t, "a.txt", "word\n", "b.txt", "word\n")
		assert.Empty(t, r.edit("a.txt", "other\n"))
		assert.Len(t, r.asked, 1)
	})
}

func TestAMessageThatNamesALineIsKnownAfterAMove(t *testing.T) {
	r := newRig(t)
	at := func(line int) []finding {
		d := language.Diagnostic{Path: "/a.py", Line: line, Message: fmt.Sprintf("see a.py:%d:1 on line %d", line, line)}
		return errorsIn(r.Files, language.Report{Diagnostics: []language.Diagnostic{d}})[d.Path]
	}
	require.Len(t, at(5), 1)
	assert.Empty(t, without(at(5), at(2)))
}

func TestTwoErrorsThatReadTheSameCountOnce(t *testing.T) {
	d := language.Diagnostic{Path: "/a.py", Line: 1, Message: "no"}
	assert.Len(t, errorsIn(newRig(t).Files, language.Report{Diagnostics: []language.Diagnostic{d, d}})[d.Path], 1)
}

func TestASlowServer(t *testing.T) {
	timed := func(do func() string) (string, time.Duration) {
		start := time.Now()
		return do(), time.Since(start)
	}
	inBubble(t, "is waited for once, and its errors come later", func(t *testing.T) {
		r := newRig(t, "a.py", "def f\nuse old\n", "b.py", "use f\n")
		resume := r.stall()
		note, took := timed(func() string { return r.edit("a.py", "def g\nuse old\n") })
		assert.Contains(t, note, partial)
		assert.Equal(t, fullWait, took)
		note, took = timed(func() string { return r.edit("a.py", "def h\nuse old\n") })
		assert.Contains(t, note, partial)
		assert.Equal(t, shortWait, took)
		note, took = timed(r.next)
		assert.Empty(t, note)
		assert.Zero(t, took)

		resume()
		synctest.Wait()
		news := r.Collect(t.Context())
		assert.Equal(t, "After the agent's edits: 1 error that may be older\nb.py:1: no f", news.Notice())
		assert.NotContains(t, news.Note(), "no old")
		assert.Empty(t, r.next(), "it is told once")
		defer r.stall()()
		_, took = timed(func() string { return r.edit("a.py", "") })
		assert.Equal(t, fullWait, took, "it was quick at last")
	})
	inBubble(t, "is not waited for at each edit", func(t *testing.T) {
		r := newRig(t, "a.py", "")
		var waits []time.Duration
		for i := range 4 {
			resume := r.stall()
			_, took := timed(func() string { return r.edit("a.py", fmt.Sprintln(i)) })
			waits = append(waits, took)
			time.Sleep(3 * time.Second)
			resume()
			synctest.Wait()
			r.next()
		}
		assert.Equal(t, []time.Duration{fullWait, fullWait, shortWait, shortWait}, waits)
	})
	late := func(t *testing.T) *rig {
		r := newRig(t, "a.py", "def f\n", "b.py", "use f\n")
		r.apply(r.plan("a.py", "def g\n"))
		resume := r.stall()
		require.Contains(t, r.next(), partial)
		resume()
		synctest.Wait()
		return r
	}
	inBubble(t, "loses nothing to the next edit's baseline", func(t *testing.T) {
		assert.Equal(t, "New errors after your latest edits:\nb.py:2: error: no f", late(t).edit("b.py", "\nuse f\n"))
	})
	inBubble(t, "tells nothing that a command has mended", func(t *testing.T) {
		for _, name := range []string{"a.py", "elsewhere.py"} {
			r := late(t)
			r.write(name, "def f\n")
			assert.Empty(t, r.next())
			synctest.Wait()
			assert.Empty(t, r.next())
		}
	})
	inBubble(t, "tells a subagent's parent", func(t *testing.T) {
		r := late(t)
		child := r.Memory
		r.Memory = &Memory{}
		r.Adopt(child)
		synctest.Wait()
		assert.Equal(t, "New errors after your earlier edits:\nb.py:1: error: no f", r.next())
	})
	inBubble(t, "is left at once on a cancel", func(t *testing.T) {
		r := newRig(t, "a.py", "")
		r.apply(r.plan("a.py", "use f\n"))
		resume := r.stall()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, took := timed(func() string { return r.Collect(ctx).Note() })
		assert.Equal(t, time.Millisecond, took)
		resume()
		synctest.Wait()
		assert.Contains(t, r.next(), "a.py:1: error: no f")
	})
	inBubble(t, "holds up no other language", func(t *testing.T) {
		r := newRig(t, "a.py", "", "b.ts", "")
		r.lagging = ".ts"
		assert.Contains(t, r.edit("b.ts", "x"), partial)
		note, took := timed(func() string { return r.edit("notes.md", "new") + r.edit("a.py", "use f\n") })
		assert.Equal(t, "New errors after your latest edits:\na.py:1: error: no f", note)
		assert.Zero(t, took)

		r.Reported(r.plan("a.py", "use f\nuse g\n"))
		r.write("a.py", "use f\nuse g\n")
		r.pursue(r.Memory.take())
		time.Sleep(backgroundWait)
		assert.Equal(t, "New errors after your earlier edits:\na.py:2: error: no g", r.next())
	})
	inBubble(t, "that keeps crashing is given up", func(t *testing.T) {
		r := newRig(t, "a.py", "")
		r.crashed = true
		assert.Contains(t, r.edit("a.py", "use f\n"), partial+": it crashed.")
		for range 3 * maxLooks {
			synctest.Wait()
			assert.Empty(t, r.next())
		}
		assert.Len(t, r.asked, 2+maxLooks)
	})
}

func TestWhatIsToldIsMaskedAndBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a.py", "def f\n", "denied.py", "use f\n", "asked.py", "use f\n")
		r.rules.Deny, r.rules.Ask = []string{"read(denied.py)"}, []string{"read(asked.py)"}
		long := "use \x1b[2J" + strings.Repeat("x", maxMessage-20) + key + key + "\n"
		note := r.edit("a.py", strings.Repeat(long, maxTold+5))
		assert.Equal(t, []string{"a.py"}, r.shown())
		assert.NotContains(t, note, key[:6])
		assert.NotContains(t, note, "\x1b")
		assert.True(t, strings.HasSuffix(note, "…\nand 5 more"))

		r.rules.Mode = state.ModeAuto
		for name, told := range map[string]bool{"denied.py": false, ".env": false, "b.py": true} {
			r.write(name, "f\n")
			volunteered := []language.Diagnostic{{Path: r.Files.Resolve(name), Line: 1, Severity: 1, Message: "quote"}}
			news := r.compare(&watch{words: words{"f": true}}, language.Report{Diagnostics: volunteered})
			assert.Equal(t, told, news.Note() != "", name)
		}
	})
}

func TestTheLikeliestDependentsAreChecked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a.py", "def rare common\n", "z.py", "use rare\n", ".gitignore", "built.py", "built.py", "use rare\n")
		for i := range maxDependents + 2 {
			r.write(fmt.Sprintf("m%d.py", i), "common\n")
		}
		assert.Equal(t, heading+"z.py:1: error: no rare\n\nNot checked: 3 more files that may use what you changed.",
			r.edit("a.py", ""))
		assert.NotContains(t, r.shown(), "built.py")
	})
}

func TestTouchedNames(t *testing.T) {
	for want, texts := range map[string][2]string{
		"Größe a b":    {"func (c Call) Größe(x int) {\n\tif x {\n\t}\n\treturn a\n}\n", "a\n|b\n"},
		"Shape area n": {"class Shape(Base):\n  def area(\n    self,\n  ):\n    return 1\n", "1|n"},
		"Opts size":    {"interface Opts {\n  name: string;\n}\n", ";\n|;\n  size: number;\n"},
	} {
		old, replacement, _ := strings.Cut(texts[1], "|")
		edit := workspace.Edit{Before: []byte(texts[0]), After: []byte(strings.Replace(texts[0], old, replacement, 1))}
		assert.Equal(t, want, strings.Join(slices.Sorted(maps.Keys(touchedBy([]workspace.Edit{edit}))), " "))
	}
}

func TestASurveySaysWhatWasNotChecked(t *testing.T) {
	r := newRig(t, "a.md", "", "b.txt", "", "c.png", "\x00", "d.py", "use f\n")
	var paths []string
	for _, name := range []string{"a.md", "b.txt", "c.png", "d.py"} {
		paths = append(paths, r.Files.Resolve(name))
	}
	survey := r.Survey(t.Context(), paths)
	assert.Equal(t, 1, survey.Checked)
	assert.Equal(t, []string{"2 files (.md, .txt): " + noServer, "c.png: not readable as text"}, survey.Unchecked)
	require.Len(t, survey.Diagnostics, 1)
	assert.Equal(t, "d.py:1: error: no f", survey.Describe(survey.Diagnostics[0]))

	for i := range maxSurveyed {
		r.write(fmt.Sprintf("%d.py", i), "")
		paths = append(paths, r.Files.Resolve(fmt.Sprintf("%d.py", i)))
	}
	survey = r.Survey(t.Context(), paths)
	assert.Equal(t, maxSurveyed, survey.Checked, "source files come first")
	assert.Equal(t, []string{"4 files (.md, .png, .py, .txt): one call checks 100 files, so name a smaller folder"}, survey.Unchecked)
}

func TestWarmingStartsEachLanguageOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.rules.Deny = []string{"read(denied.py)"}
		for _, name := range []string{"denied.py", "a.py", "b.py", "c.ts", "d.tsx", "e.md", "../f.go"} {
			r.Warm(r.Files.Resolve(name))
		}
		synctest.Wait()
		assert.Equal(t, []string{"a.py", "c.ts"}, r.shown())
	})
}

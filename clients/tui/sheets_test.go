package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/clients/tui/attempts"
	"agentls/clients/tui/board"
	"agentls/clients/tui/changes"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/styled"
	"agentls/clients/tui/tasks"
	"agentls/server/api"
	"agentls/session/state"
)

// stage is a detached app whose calls go nowhere, and whose sheets have the test for a clock.
type stage struct {
	host
	t      *testing.T
	work   []func() func()
	timers []func()
}

func onStage(t *testing.T, width, height int, play func(s *stage)) {
	play(&stage{host: host{detached(width, height)}, t: t})
}

func (s *stage) Beside(work func() func()) { s.work = append(s.work, work) }

func (s *stage) After(_ time.Duration, change func()) { s.timers = append(s.timers, change) }

// do makes a change, and then does what was left to be done beside the keys.
func (s *stage) do(change func()) {
	s.a.update(change)
	for ; len(s.work) > 0; s.work = s.work[1:] {
		s.a.update(s.work[0]())
	}
}

// press gives each key a read of its own.
func (s *stage) press(keys ...string) {
	for _, key := range keys {
		s.do(func() { s.a.feed([]byte(key)) })
	}
}

func (s *stage) pause() {
	for ; len(s.timers) > 0; s.timers = s.timers[1:] {
		s.do(s.timers[0])
	}
}

func (s *stage) screen() string {
	s.a.mu.Lock()
	defer s.a.mu.Unlock()
	var rows []string
	for _, row := range s.a.sheetFrame().Rows {
		rows = append(rows, strings.TrimRight(ansi.Strip(styled.Fit(row, s.a.width)), " "))
	}
	return strings.Join(rows, "\n")
}

func (s *stage) shows(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if screen := s.screen(); !strings.Contains(screen, text) {
			s.t.Fatalf("%q is not in\n%s", text, screen)
		}
	}
}

func (s *stage) board(open func(sheet.Host) *board.Board, rows ...state.Task) (b *board.Board) {
	s.do(func() {
		b = open(s)
		s.Open(b)
		b.Show(rows)
	})
	return b
}

func (s *stage) changes(files []state.FileChange, comments ...state.Comment) {
	s.do(func() {
		s.a.comments = comments
		v := changes.New(s, s.a.session, nil)
		s.Open(v)
		v.Show(state.Scope{Kind: state.ScopeSession}, api.FilesResult{Files: files})
	})
}

func running(title string) state.Task {
	session := state.Session{ID: title, Title: title, Cwd: "/src/shop", Agent: "native"}
	return state.Task{Session: session, State: state.TaskRunning, CanStop: true}
}

func waiting(title, approvalID, command string) state.Task {
	task := running(title)
	task.State = state.TaskWaiting
	task.Approval = &state.Approval{ID: approvalID, Title: "Run", Command: command, Answers: []state.AnswerRow{
		{Kind: state.RowOption, Label: "Allow", OptionID: state.OptionAllow, Key: state.KeyAllow},
		{Kind: state.RowOption, Label: "Deny", OptionID: state.OptionDeny, Key: state.KeyDeny},
		{Kind: state.RowText, Label: "Deny with a note", OptionID: state.OptionDeny},
	}}
	return task
}

const (
	allowKey, denyKey, escKey = "\x1d", "\x1bn", "\x1b[27u"
	downKey                   = "\x1b[B"
)

func TestARowShowsAllItsFactsIn80ColumnsAndInANarrowPane(t *testing.T) {
	task := running("Fix the login")
	task.Doing, task.Changed = "go test ./...", state.Lines{Files: 2, Added: 12, Removed: 3}
	task.Session.Usage.Cost, task.Session.Ports = 0.42, []state.Port{{Inside: 5173, Local: 5173}}
	for width, want := range map[int]string{
		80: "▸ ○ running Fix the login shop native +12 -3 $0.42 :5173 go test ./...\n",
		44: "▸ ○ running Fix the login +12 -3\n    shop native $0.42 :5173 go test ./...\n",
	} {
		onStage(t, width, 20, func(s *stage) {
			s.board(tasks.New, task)
			s.shows(want, "1 running", "localhost:5173")
		})
	}
}

func TestNoRowMovesUnderTheKeys(t *testing.T) {
	onStage(t, 80, 20, func(s *stage) {
		b := s.board(tasks.New, running("one"), running("two"), running("three"))
		s.do(func() { b.Show([]state.Task{waiting("four", "a", "ls"), running("three"), running("one")}) })
		s.press(downKey, "s")
		s.shows("▸ · ended   two")
		assert.NotContains(t, s.screen(), "Stop “")
		s.press(downKey, "s")
		s.shows("Stop “three”?")
		s.press("n", "sy")
		assert.NotContains(t, s.screen(), "Stopping", "the question had not been drawn")
		s.press("\t")
		s.shows("▸ ? waiting four")
	})
}

func TestACardAllowsOnlyWhatHasBeenInViewInFull(t *testing.T) {
	onStage(t, 80, 20, func(s *stage) {
		s.board(tasks.New, waiting("one", "a", strings.Repeat("true\n", 30)+"rm -r data"))
		s.press("a")
		s.pause()
		for _, keys := range [][]string{{allowKey}, {"\t", "\r"}, {"G", allowKey}} {
			s.press(keys...)
			s.shows("Read it to the end first")
		}
		s.press(" ", " ")
		s.shows("rm -r data", "Allow  ctrl+]")
		s.press(allowKey)
		s.shows("Sending…")
	})
}

func TestACardDoesNotAllowADiffThatWasCut(t *testing.T) {
	onStage(t, 80, 20, func(s *stage) {
		task := waiting("one", "a", "")
		task.Approval.Diffs = []state.Diff{{Path: "a", Patch: "@@ -1 +1 @@\n+a\n", Cut: true}}
		s.board(tasks.New, task)
		s.press("a")
		s.pause()
		s.press(allowKey)
		s.shows("too large to show in full")
		s.press(denyKey)
		s.shows("Sending…")
	})
}

func TestACardsKeysReachNoOtherApproval(t *testing.T) {
	onStage(t, 80, 20, func(s *stage) {
		b := s.board(tasks.New, waiting("one", "a", "ls"))
		s.press("a", allowKey)
		s.shows("This request is new")

		s.pause()
		amended := waiting("one", "a", "ls")
		amended.Approval.Review.Amended = &state.Diff{Patch: "@@ -1 +1 @@\n+theirs\n"}
		s.do(func() { b.Show([]state.Task{amended}) })
		s.press(allowKey)
		s.shows("This request is new", "theirs")

		s.press("\t", "\t", "\t", "half a note")
		s.do(func() { b.Show([]state.Task{waiting("one", "b", "reboot")}) })
		s.pause()
		s.press(allowKey, "\t", "\r")
		s.shows("This waits no more")
		assert.NotRegexp(t, "reboot|Sending", s.screen())
		s.press(escKey)
		assert.Equal(t, "half a note", s.a.editor.Text())
	})
}

func TestASheetKeepsItsKeysFromTheDock(t *testing.T) {
	onStage(t, 80, 20, func(s *stage) {
		s.do(func() {
			s.a.approvals = []state.Approval{*waiting("", "own", "ls").Approval}
			s.a.dock.show(s.a.question(), true)
		})
		s.board(attempts.New, running("one"))
		s.shows("This session asks: Run")
		assert.Zero(t, s.a.chord.card, "the dock's pause starts only when it is in view")
		s.press(allowKey, denyKey, "\t", "q")
		assert.False(t, s.a.dock.answered)
	})
}

var threeLines = []state.FileChange{{
	Diff:   state.Diff{Path: "a.txt", Patch: "@@ -9,4 +9,3 @@\n nine\n-old a\r\n-old b\r\n+new\r\n eleven\n"},
	Before: strings.Repeat("\n", 8) + "nine\nold a\r\nold b\r\neleven\n",
	After:  strings.Repeat("\n", 8) + "nine\nnew\r\neleven\n",
}}

func TestEveryCommentIsDrawnAtItsLines(t *testing.T) {
	onStage(t, 60, 32, func(s *stage) {
		s.changes(threeLines,
			state.Comment{ID: "1", Path: "a.txt", Line: 2, EndLine: 2, Quote: "two\n", Text: "outside"},
			state.Comment{ID: "2", Path: "a.txt", Line: 10, EndLine: 10, Removed: true, Quote: "old a\r\n", Text: "gone"},
			state.Comment{ID: "3", Path: "a.txt", Line: 9, EndLine: 10, Text: "bug", Author: "codex", Severity: 1, Proposed: true},
			state.Comment{ID: "4", Path: "a.txt", Line: 11, EndLine: 11, Outdated: true, Quote: "before", Text: "stale"},
			state.Comment{ID: "5", Path: "b.txt", Line: 1, EndLine: 1, Quote: "b", Text: "\x1b]0;title\a"})
		s.shows("4 comments, 1 finding", `
▸a.txt  +0 -0
  2 ┊ two
    ┃ you · line 2
    ┃ outside
   9   nine
  10 - old a
    ┃ you · removed lines
    ┃ gone
  11 - old b
  10 + new
    ┃ codex · error · lines 9-10 · keep or drop
    ┃ bug
  was ┊ before
    ┃ you · line 11 · outdated
    ┃ stale
  11   eleven

 b.txt  not among these changes
  1 ┊ b
`)
		assert.NotContains(t, strings.Join(s.a.sheetFrame().Rows, ""), "\x1b]0")
	})
}

func TestARangeCountsInTheSideThatItCovers(t *testing.T) {
	onStage(t, 60, 20, func(s *stage) {
		s.changes(threeLines)
		s.press("c")
		s.shows("Comment on line 9 of a.txt")
		s.press(escKey, "]", "v", "j", "c")
		s.shows("Comment on removed lines 10-11 of a.txt")
		s.press("half", escKey, "v", "j", "j", "c")
		s.shows("Comment on lines 10-11 of a.txt", "✎ half")
		s.press(escKey, "S")
		s.shows("not saved yet")
		s.press("q")
		assert.Equal(t, "half", s.a.editor.Text())
	})
}

func TestACommentThatIsBeingWrittenBecomesTheDraftWhenTheViewsClose(t *testing.T) {
	onStage(t, 60, 20, func(s *stage) {
		s.changes(threeLines)
		s.press("c", "half typed")
		s.do(s.a.closeSheets)
		assert.Equal(t, "half typed", s.a.published.Text)
	})
}

func TestEverySheetFitsAnyWindow(t *testing.T) {
	long := strings.Repeat("汉字 word\n", 30)
	var rows []state.Task
	for i := range 50 {
		task := waiting(fmt.Sprint(i, long), "a", long)
		task.Doing, task.Attempt = long, &state.Attempt{Name: long, Output: long, Check: state.CheckFailed}
		rows = append(rows, task)
	}
	for _, width := range []int{1, 4, 21, 80} {
		for _, height := range []int{1, 2, 5, 24} {
			onStage(t, width, height, func(s *stage) {
				fits := func(keys ...string) {
					for _, key := range keys {
						s.press(key)
						frame := s.a.sheetFrame()
						require.Len(s.t, frame.Rows, height, "%q in %d by %d", key, width, height)
						require.True(s.t, frame.Row >= 0 && frame.Row < height, "the caret is in view")
					}
				}
				s.board(tasks.New, rows...)
				fits("G", "s", "n", "a", " ", "\x1b[Z", "note")
				s.board(attempts.New, rows[:3]...)
				fits("j", "c", "/")
				s.changes(threeLines, state.Comment{ID: "1", Path: "a.txt", Line: 9, Text: long})
				fits("n", "j", "j", "k", "G", "?", "?", "s", escKey, "/", "\r", "]", "c", "text")
			})
		}
	}
}

func TestTheStatusLineCountsWhatWaitsElsewhere(t *testing.T) {
	a := detached(40, 10)
	a.tasksChanged(state.TaskSummary{Waiting: []string{"one", a.session.ID, "two"}})
	a.comments = []state.Comment{{ID: "1"}}
	assert.Contains(t, ansi.Strip(a.statusLine()), "ask mode · 2 waiting · 1 comment")
}

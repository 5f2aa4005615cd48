package tui

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
	"agentls/internal/base/environ"
	"agentls/session/state"
)

// detached returns an app with no terminal and no server.
func detached(width, height int) *app {
	a := &app{canvas: screen.NewCanvas(io.Discard, width), theme: styled.Dark(true), width: width, height: height}
	a.keys, _ = keymap.New(nil)
	a.client, a.composer, a.terminal = new(conn.Client), new(conn.Composer), &screen.Terminal{Writer: io.Discard}
	a.session = state.Session{ID: "s", Agent: "native", Model: "openai/model", Mode: state.ModeAsk, Usage: state.Usage{ContextTokens: 9000}}
	return a
}

func TestEverythingAtOnceFitsAnyWindow(t *testing.T) {
	long := strings.Repeat("汉字 word\n", 30)
	diffs := []state.Diff{{Path: "a.go", Patch: "@@ -1 +1 @@\n-a 汉\n+b 汉\n"}}
	choices := slices.Repeat([]state.Choice{{Label: long, Detail: long, Current: true}}, 20)
	snapshot := state.Snapshot{
		Session: state.Session{ID: "s", Title: long, Status: state.SessionWaiting},
		Items: []state.Item{
			{ID: "1", Kind: state.ItemUser, Text: long, Status: state.ItemDone},
			{ID: "2", Kind: state.ItemTool, Text: long, Status: state.ItemDone, Tool: &state.Tool{Title: long, Diffs: diffs}},
			{ID: "3", Kind: state.ItemAssistant, Text: "|a|b|\n|-|-|\n|1|2|\n\n> - " + long, Status: state.ItemRunning},
			{ID: "4", Kind: state.ItemReasoning, Text: long, Status: state.ItemRunning},
			{ID: "5", Kind: state.ItemUser, Text: long, Status: state.ItemPending},
		},
		Approvals: []state.Approval{{ID: "a", Title: long, Command: long, Diffs: diffs, Options: []state.Option{{ID: state.OptionAllow, Label: long}}}},
	}
	for _, width := range []int{1, 2, 3, 5, 8, 21, 80} {
		for _, height := range []int{1, 2, 3, 5, 10, 24} {
			for _, p := range []*picker{nil, {list: list{choices: choices}}} {
				a, v := detached(width, height), view{snapshot: snapshot}
				a.finished, a.shown = v.draw(a.look(), height)
				a.dock.show(a.question(), false)
				a.dock.note.SetText(long)
				a.dock.move(-1)
				a.editor.SetText(long)
				a.menu.choices, a.picker = choices, p

				frame := a.frame()
				require.LessOrEqual(t, len(frame.Rows), height)
				require.True(t, frame.Row >= 0 && frame.Row < len(frame.Rows), "the caret is in view in %d by %d", width, height)
				require.NoError(t, a.canvas.Draw(a.finished, frame))
			}
		}
	}
}

func TestANarrowStatusLineKeepsTheMode(t *testing.T) {
	for width := 16; width < 40; width++ {
		require.Contains(t, detached(width, 10).statusLine(), "ask mode", "in %d columns", width)
	}
}

func TestALowWindowShowsTheCommandWhileItsAnswerIsChosen(t *testing.T) {
	options := []state.Option{{ID: state.OptionAllow}, {ID: state.OptionAllowSession}, {ID: state.OptionAllowAlways}, {ID: state.OptionDeny}}
	a, v := detached(80, 15), view{}
	v.snapshot = state.Snapshot{Session: a.session, Approvals: []state.Approval{{ID: "a", Title: "Run", Command: "reboot", Options: options}}}
	_, a.shown = v.draw(a.look(), a.height)
	a.dock.show(a.question(), true)
	a.dock.move(1)
	require.Contains(t, strings.Join(a.frame().Rows, "\n"), "reboot")
}

func TestAPastedImagePathMayStartAtHome(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "shot.png"), nil, 0o600))
	a := detached(80, 24)
	a.config.Env = environ.Env{"HOME=" + home, "USERPROFILE=" + home}
	a.paste("~/shot.png")
	require.Len(t, a.editor.Draft().Attachments, 1)
}

func TestTheEffortFitsBesideALongModelIn80Columns(t *testing.T) {
	a := detached(80, 10)
	a.session.Model, a.session.Effort, a.session.Usage.Cost = "anthropic/claude-sonnet-4-6", "medium", 1.25
	require.Contains(t, a.statusLine(), "anthropic/claude-sonnet-4-6 · medium effort")
}

func TestPortsAreLinksAndTheRestAreCounted(t *testing.T) {
	for width, want := range map[int]string{
		20: "  localhost:5173 +2",
		60: "  localhost:5173 · localhost:41234 (3000 inside) +1",
		80: "  localhost:5173 · localhost:41234 (3000 inside) · localhost:8080",
	} {
		a := detached(width, 10)
		a.session.Ports = []state.Port{{Inside: 5173, Local: 5173}, {Inside: 3000, Local: 41234}, {Inside: 8080, Local: 8080}}
		rows := a.frame().Rows
		last := rows[len(rows)-1]
		require.Equal(t, want, ansi.Strip(last))
		require.Equal(t, len([]rune(want)), styled.Width(last))
		require.Contains(t, last, ansi.SetHyperlink("http://localhost:5173"))
	}
}

func TestNoSandboxShowsInEveryModeAndInANarrowWindow(t *testing.T) {
	for _, mode := range state.Modes() {
		for width := 27; width < 90; width++ {
			a := detached(width, 10)
			a.session.Mode, a.session.Origin, a.session.NoSandbox = mode, "/origin", "why"
			require.Contains(t, a.statusLine(), "no sandbox", "in %d columns", width)
		}
	}
}

func TestAHostsCardLeavesTheCommandsOutputInView(t *testing.T) {
	a, v := detached(80, 24), view{}
	v.snapshot = state.Snapshot{
		Session: a.session,
		Items: []state.Item{
			{ID: "1", Kind: state.ItemTool, Status: state.ItemDone, Tool: &state.Tool{Kind: state.ToolCommand, Title: "git push", Outside: true}},
			{ID: "2", Kind: state.ItemTool, Status: state.ItemPending, Text: "Collecting x", Tool: &state.Tool{Kind: state.ToolCommand}},
		},
		Approvals: []state.Approval{{
			ID: "a", ItemID: "2", Kind: state.ApprovalHost, Title: "Connect to pypi.org", Reason: "By a rule", Command: "pip install x",
			Options: []state.Option{{ID: state.OptionAllow}},
		}},
	}
	a.finished, a.shown = v.draw(a.look(), a.height)
	a.dock.show(a.question(), true)
	drawn := ansi.Strip(strings.Join(append(a.finished, a.frame().Rows...), "\n"))
	require.Regexp(t, `(?s)Outside the sandbox: git push.*Collecting x.*Connect to pypi.org\n▌ By a rule.*\$ pip install x`, drawn)
}

func TestALargeDroppedImageIsAttachedByItsPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large.png")
	require.NoError(t, os.WriteFile(path, make([]byte, maxImageBytes+1), 0o600))
	attached, err := readImage(path, nil)
	require.NoError(t, err)
	require.Equal(t, &state.Attachment{Kind: state.AttachmentImage, Path: path}, attached)
}

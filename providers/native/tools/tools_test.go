package tools_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

type args = scripted.Args

// turn is one reply of tool calls, under way in the real binary.
type turn struct {
	*testbed.Session
	model  *scripted.Server
	prompt string
}

func start(bed *testbed.Bed, mode state.Mode, calls ...scripted.Call) turn {
	return startWith(bed, mode, "go", calls...)
}

func startWith(bed *testbed.Bed, mode state.Mode, prompt string, calls ...scripted.Call) turn {
	model := bed.Model(scripted.List(scripted.Reply{Calls: calls}, scripted.Say("done")))
	session := bed.Editor("--standalone").NewSession(api.NewParams{Mode: mode})
	return turn{session, model, session.Send(prompt)}
}

// finish returns what the model was told of each call, and the calls' items.
func (t turn) finish() (told []string, items []state.Item) {
	for _, item := range t.AwaitIdle(t.prompt).Items {
		if item.Kind == state.ItemTool {
			items = append(items, item)
		}
	}
	for _, message := range t.model.Requests()[1].Messages {
		if message.Role == "tool" {
			told = append(told, message.Text)
		}
	}
	return told, items
}

var call = scripted.NewCall

func TestBadCallsAreExplained(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a", "x\nx\n")
	bed.Write("binary", "\x00")
	cases := map[string]scripted.Call{
		`no tool named "cat"; the tools are read`:                  call("cat", args{}),
		`"path" is missing`:                                        call("read", args{}),
		`"content" is missing`:                                     call("write", args{"path": "a", "content": nil}),
		`"env" is not a parameter; the parameters are background,`: call("shell", args{"command": "touch m", "env": "A=1"}),
		`"limit" needs a whole number, but got string`:             call("read", args{"path": "a", "limit": "ten"}),
		"offset 9 is past the end; the file has 2 lines":           call("read", args{"path": "a", "offset": 9}),
		"cannot read binary: it is a binary file":                  call("grep", args{"pattern": "x", "path": "binary"}),
		"occurs 2 times":                                           call("edit", args{"path": "a", "old": "x", "new": "y"}),
		"use write to create":                                      call("edit", args{"path": "b", "old": "x", "new": "y"}),
		"or set literal":                                           call("grep", args{"pattern": "f("}),
		"not a glob pattern":                                       call("glob", args{"pattern": "[a"}),
		"nowhere does not exist":                                   call("grep", args{"pattern": "x", "path": "nowhere"}),
		`"question" is missing`:                                    call("request_user_input", args{}),
		"not checked":                                              call("diagnostics", args{}),
	}
	var calls []scripted.Call
	var causes []string
	for cause, call := range cases {
		calls, causes = append(calls, call), append(causes, cause)
	}
	told, items := start(bed, state.ModeAuto, calls...).finish()
	for i, cause := range causes {
		assert.Contains(t, told[i], cause)
		assert.Equal(t, state.ItemFailed, items[i].Status, cause)
	}
	assert.Equal(t, "x\nx\n", bed.Read("a"))
	assert.NoFileExists(t, bed.Path("m"))
}

func TestRead(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a", "\xef\xbb\xbfone\r\ncaf\xe9\r\nthree")
	bed.Write("long", strings.Repeat(strings.Repeat("é", 5000)+"\n", 100))
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	bed.Write("picture.png", picture.String())

	turn := start(bed, state.ModeAsk,
		call("read", args{"path": "a"}), call("read", args{"path": bed.Path("a"), "offset": 2, "limit": 1}),
		call("read", args{"path": "long"}), call("read", args{"path": "picture.png"}))
	told, items := turn.finish()

	assert.Equal(t, "1\tone\n2\tcaf\uFFFD\n3\tthree\n", told[0])
	assert.Equal(t, "2\tcaf\uFFFD\n\nThese are lines 2-2 of 3. Go on with offset 3.", told[1])
	assert.Equal(t, &state.Tool{
		Name: "read", Kind: state.ToolRead, Label: "Read", Title: "a", Summary: "lines 2-2 of 3", Locations: []state.Location{{Path: "a", Line: 2}},
	}, items[1].Tool)
	assert.Less(t, len(told[2]), 50_000)
	assert.Contains(t, told[2], "Go on with offset")
	assert.Equal(t, 1, turn.model.Requests()[1].Last().Images)
}

func TestEditsOfOneReplyAreAllApplied(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a", "\xef\xbb\xbfone\r\ntwo\r\ncaf\xe9 x x\r\n")
	bed.Write("b", "old\r\n")
	told, items := startWith(bed, state.ModeEdit, "change @b",
		call("edit", args{"path": "a", "old": "one\ntwo", "new": "1\n2"}), call("edit", args{"path": "a", "old": "x", "new": "y", "all": true}),
		call("write", args{"path": "b", "content": "new\nlines\n"}), call("write", args{"path": "deep/er/c", "content": ""})).finish()

	assert.Equal(t, "\xef\xbb\xbf1\r\n2\r\ncaf\xe9 y y\r\n", bed.Read("a"))
	assert.Equal(t, "new\r\nlines\r\n", bed.Read("b"))
	assert.Empty(t, bed.Read("deep/er/c"))
	assert.Equal(t, "Edited b (+2 -1).", told[2])
	assert.Equal(t, []state.Diff{{Path: "b", Patch: "@@ -1 +1,2 @@\n-old\n+new\n+lines\n", Added: 2, Removed: 1}}, items[2].Tool.Diffs)
	assert.Equal(t, []state.Location{{Path: "a", Line: 3}}, items[1].Tool.Locations)
}

func TestTheModelIsToldWhatWasReallyApplied(t *testing.T) {
	gap := strings.Repeat("same\n", 9)
	for name, c := range map[string]struct {
		answer     state.Answer
		want, told string
	}{
		"one hunk": {state.Answer{Hunks: []int{1}}, "a\n" + gap + "B\n", "-b\n+B\n"},
		"content":  {state.Answer{Content: new("mine\n" + gap + "b\n"), Text: "like so"}, "mine\n" + gap + "b\n", "The user says: like so"},
		"nothing":  {state.Answer{Hunks: []int{}}, "a\n" + gap + "b\n", "accepted no part"},
	} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.New(t)
			bed.Write("f", "a\n"+gap+"b\n")
			turn := startWith(bed, state.ModeAsk, "change @f", call("write", args{"path": "f", "content": "A\n" + gap + "B\n"}))
			c.answer.OptionID = state.OptionAllow
			turn.Respond(turn.AwaitApproval(), c.answer)
			told, _ := turn.finish()
			assert.Equal(t, c.want, bed.Read("f"))
			assert.Contains(t, told[0], c.told)
			assert.NotContains(t, told[0], "+A")
		})
	}
}

func TestAnEditThroughALinkIsShownByItsTarget(t *testing.T) {
	bed := testbed.New(t)
	outside := bed.Root + "/outside"
	bed.Write(outside, "one\ntwo\n")
	require.NoError(t, os.Symlink(outside, bed.Path("link")))
	turn := start(bed, state.ModeEdit, call("edit", args{"path": "link", "old": "two", "new": "2"}))

	approval := turn.AwaitApproval()
	assert.Equal(t, "Edit "+outside, approval.Title)
	bed.Write(outside, "theirs\none\ntwo\n")
	turn.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	told, _ := turn.finish()
	assert.Equal(t, "theirs\none\n2\n", bed.Read(outside))
	assert.Contains(t, told[0], "changed in the meantime")
}

func TestSearch(t *testing.T) {
	bed := testbed.New(t)
	for name, content := range map[string]string{
		".gitignore": "built\n", "built/a.go": "needle", "binary": "needle\x00", "a.go": "1\r\nneedle\r\nNeedle\r\n4\r\n5\r\n",
		"src/b.go": "f(needle)", "src/c.txt": strings.Repeat("x", 9000) + "needle" + strings.Repeat("x", 9000), "many": strings.Repeat("hay\n", 999),
	} {
		bed.Write(name, content)
	}
	told, items := start(bed, state.ModeAsk,
		call("grep", args{"pattern": "needle$"}),
		call("grep", args{"pattern": "^needle", "ignore_case": true, "context": 1}),
		call("grep", args{"pattern": "f(", "literal": true, "glob": "*.go"}),
		call("grep", args{"pattern": "needle", "files_only": true}),
		call("glob", args{"pattern": "**/*.go"}),
		call("glob", args{"pattern": bed.Path("src/*.{go,txt}")}),
		call("glob", args{"pattern": "*/"}),
		call("grep", args{"pattern": "needle", "path": "src/c.txt"}),
		call("grep", args{"pattern": "hay"})).finish()

	assert.Equal(t, []string{
		"a.go:2:needle\n", "a.go-1-1\na.go:2:needle\na.go:3:Needle\na.go-4-4\n", "src/b.go:1:f(needle)\n", "a.go\nsrc/b.go\nsrc/c.txt\n",
		"a.go\nsrc/b.go\n", "src/b.go\nsrc/c.txt\n", "src/\n",
	}, told[:7])
	assert.Equal(t, []state.Location{{Path: "a.go", Line: 2}}, items[0].Tool.Locations)
	assert.Regexp(t, `^src/c.txt:1:\[… 8900 bytes left out …\]x{100}needlex{194}\[… \d+ bytes left out …\]\n$`, told[7])
	assert.Equal(t, "more than 200 matches", items[8].Tool.Summary)
}

func TestReadRulesBindEveryTool(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure("[permissions]\ndeny = ['read(**/.env)']\nask = ['read(private/**)']")
	for _, name := range []string{".env", "private/key", bed.Root + "/outside", bed.Root + "/other"} {
		bed.Write(name, "token=SECRET")
	}
	bed.Write("private/key", "token is PRIVATE")
	bed.Write("sub/open", "token=none")
	for link, target := range map[string]string{"alias": ".env", "out": bed.Root + "/outside", "sub/.env": "open"} {
		require.NoError(t, os.Symlink(target, bed.Path(link)))
	}
	turn := start(bed, state.ModeEdit,
		call("grep", args{"pattern": "token"}), call("glob", args{"pattern": "**/*"}),
		call("read", args{"path": "alias"}), call("read", args{"path": "sub/.env"}), call("grep", args{"pattern": "token", "path": ".env"}),
		call("edit", args{"path": ".env", "old": "token=S", "new": ""}),
		call("grep", args{"pattern": "token", "path": "private"}))
	turn.Respond(turn.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	told, _ := turn.finish()

	assert.Equal(t, "sub/open:1:token=none\n\nThe user's permission rules kept 2 paths out of this search.\n\nSkipped 3 paths that may hold secrets.", told[0])
	assert.Contains(t, told[1], "sub/\nsub/open\n\nThe user's")
	assert.NotRegexp(t, `env|key|alias`, told[1])
	for _, refusal := range told[2:6] {
		assert.Contains(t, refusal, "denied by the rule read(**/.env)")
	}
	assert.Equal(t, "private/key:1:token is PRIVATE\n", told[6])
}

func TestShell(t *testing.T) {
	told, items := start(testbed.New(t), state.ModeAuto,
		call("shell", args{"command": "echo out; exit 3"}), call("shell", args{"command": "true"}),
		call("shell", args{"command": "sleep 600", "timeout": 0.05}), call("shell", args{"command": "seq 200000"})).finish()

	assert.Equal(t, []string{"out\n\nExit code: 3", "(no output)"}, told[:2])
	assert.Equal(t, &state.Tool{Name: "shell", Kind: state.ToolCommand, Label: "Run", Title: "echo out; exit 3", Summary: "exit 3", ExitCode: new(3)}, items[0].Tool)
	assert.Equal(t, state.ItemFailed, items[0].Status)
	assert.Contains(t, told[2], "timed out after 50ms")
	assert.Less(t, len(told[3]), 51_000)
	assert.Regexp(t, `(?s)^1\n2\n.*\n200000\n\nThe whole output is in `, told[3])
}

func TestQuestions(t *testing.T) {
	turn := start(testbed.New(t), state.ModeAuto, call("request_user_input", args{"questions": []args{
		{"question": "Colours?", "choices": []string{"red", "green", "blue"}, "multiple": true, "allow_freeform": false},
		{"question": "Name?"}, {"question": "More?", "choices": []string{"yes"}},
	}}))
	asked := turn.Await("all questions", func(s state.Snapshot) bool { return len(s.Approvals) == 3 }).Approvals
	assert.Equal(t, []bool{true, false, true}, []bool{asked[0].Multiple, asked[0].Freeform, asked[2].Freeform})
	turn.Respond(asked[0], state.Answer{OptionIDs: []string{asked[0].Options[0].ID, asked[0].Options[2].ID}})
	turn.Respond(asked[1], state.Answer{Text: "Ada"})
	turn.Respond(asked[2], state.Answer{OptionID: state.OptionDeny})
	told, _ := turn.finish()
	assert.Equal(t, "Colours?\nred\nblue\n\nName?\nAda\n\nMore?\nThe user dismissed the question.", told[0])
}

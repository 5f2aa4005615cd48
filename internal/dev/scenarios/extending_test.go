package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestNestedInstructionsComeOnceWithTheirFiles(t *testing.T) {
	bed := testbed.New(t)
	for name, text := range map[string]string{
		"CLAUDE.md": "top rules", "a/AGENTS.md": "outer rules", "a/CLAUDE.md": "beside", "a/b/claude.md": "inner rules",
		"a/b/f": "f", "other/AGENTS.md": "other rules",
	} {
		bed.Write(name, text)
	}
	read := scripted.Use("read", scripted.Args{"path": "a/b/f"})
	model := bed.Model(scripted.List(read, scripted.Say("ok"), read, scripted.Say("ok")))
	session := openIn(bed, state.ModeAsk)
	session.Turn("one")
	session.Turn("two")
	told, last := results(model), model.Requests()[3]
	assert.Regexp(t, `(?s)^1\tf.*outer rules.*beside.*inner rules`, told[0])
	assert.Equal(t, "1\tf\n", told[1])
	assert.Contains(t, last.System, "top rules")
	assert.Equal(t, model.Requests()[0].System, last.System)
	assert.NotRegexp(t, "other rules", string(last.Body))
}

func TestLongNestedInstructionsAreNotCut(t *testing.T) {
	bed := testbed.New(t)
	long := strings.Repeat("Be brief. ", 10_000) + "End."
	bed.Write("a/AGENTS.md", long)
	bed.Write("a/f", "f")
	model := bed.Model(scripted.List(scripted.Use("read", scripted.Args{"path": "a/f"}), scripted.Say("ok")))
	openIn(bed, state.ModeAsk).Turn("read")
	assert.Contains(t, results(model)[0], long)
}

func TestSkillsLoadOnDemand(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".git/HEAD", "")
	mine := filepath.Join(bed.Env.ConfigDir(), "skills", "release")
	bed.Write(filepath.Join(mine, "SKILL.md"), "\ufeff---\r\nname: release\r\ndescription: >\r\n  Cut a\r\n  release\r\n---\r\n\r\nTag it.\r\n")
	bed.Write(filepath.Join(mine, "notes.md"), "Sign it.")
	bed.Write(".agents/skills/broken/SKILL.md", "---\ndescription: no end")
	bed.Write(".agents/skills/manual/SKILL.md", "---\ndescription: By hand\ndisable-model-invocation: true\n---\ntext")
	bed.Write("../private/SKILL.md", "---\ndescription: secret\n---\ntext")
	require.NoError(t, os.Symlink(bed.Path("../private"), bed.Path(".agents/skills/linked")))
	skill := func(name, file string) scripted.Call {
		return scripted.NewCall("skill", scripted.Args{"name": name, "file": file})
	}
	model := bed.Model(scripted.List(
		together(skill("Release", ""), skill("release", "notes.md"), skill("release", "../../config.toml"), skill("broken", "")),
		scripted.Say("ok"), scripted.Say("ok")))
	session := openIn(bed, state.ModeAsk)
	session.Turn("one")
	seen := transcript(session.Turn("two"))

	first, told := string(model.Requests()[0].Body), results(model)
	assert.Contains(t, first, "- release: Cut a release")
	assert.NotRegexp(t, "Tag it|By hand|secret", first)
	assert.Equal(t, []string{"Tag it.\n\nPaths in this skill start at " + mine, "Sign it."}, told[:2])
	assert.Contains(t, told[2], "outside the skill's folder")
	assert.Contains(t, told[3], `no skill "broken"`)
	assert.Equal(t, 1, strings.Count(seen, "Skipped .agents/skills/broken/SKILL.md: its front matter"), seen)
	assert.Contains(t, seen, "links to a file outside the project")
}

func TestALargeSkillArrivesWhole(t *testing.T) {
	bed := testbed.New(t)
	text := strings.Repeat("A line of the skill.\n", 3600) + "The end."
	bed.Write(".claude/skills/large/SKILL.md", text)
	model := bed.Model(scripted.List(scripted.Use("skill", scripted.Args{"name": "large"}), scripted.Say("ok")))
	openIn(bed, state.ModeAsk).Turn("go")
	assert.Equal(t, text+"\n\nPaths in this skill start at "+bed.Path(".claude/skills/large"), results(model)[0])
}

func TestHooks(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure(`[hooks]
guard = {event = "before_tool", tools = ["sh*"], command = "if grep -q forbidden; then echo not that; exit 2; fi"}
format = {event = "after_tool", tools = ["Write"], command = 'echo formatted >> "$AGENTLS_FILE"; echo lint; exit 2'}
check = {event = "turn_end", command = "test -e done || { echo unfinished; exit 2; }"}
missing = {event = "before_tool", command = "no-such-program"}
unquoted = {event = "before_tool", command = "echo it's"}
typo = {event = "turn_ends", command = "true"}
`)
	model := bed.Model(scripted.List(
		together(
			scripted.NewCall("shell", scripted.Args{"command": "touch forbidden"}),
			scripted.NewCall("write", scripted.Args{"path": "a $(b)", "content": "A\n"})),
		scripted.Say("early"), scripted.Use("shell", scripted.Args{"command": "touch done"}), scripted.Say("ok")))
	seen := transcript(openIn(bed, state.ModeAuto).Turn("go"))

	assert.NoFileExists(t, bed.Path("forbidden"))
	assert.Equal(t, "A\nformatted\n", bed.Read("a $(b)"))
	assert.Equal(t, "denied: The hook guard says: not that", results(model)[0])
	assert.Contains(t, results(model)[1], "The hook format says: lint")
	assert.Equal(t, "The hook check says: unfinished", model.Requests()[2].Last().Text)
	assert.Equal(t, 1, strings.Count(seen, "Skipped the hook missing: it exited with 127"), seen)
	assert.Contains(t, seen, "Skipped the hook unquoted: its command is not valid bash")
	assert.Contains(t, seen, `its event "turn_ends" is unknown; did you mean "turn_end"?`)
}

func TestAFoldersHooksNeedTrustAsTheyAre(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".agentls/config.toml", "[hooks.nag]\nevent = 'turn_end'\ncommand = 'sh .agentls/hooks/nag.sh'")
	bed.Write(".agentls/hooks/nag.sh", "echo >> ran; exit 2")
	require.NoError(t, os.Symlink("gone", bed.Path(".agentls/hooks/dangling")))
	bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("ok") })
	session := bed.Editor().NewSession(api.NewParams{})
	session.Turn("untrusted")
	assert.NoFileExists(t, bed.Path("ran"))

	require.Zero(t, bed.Run("trust").Code)
	assert.Contains(t, transcript(session.Turn("trusted")), "hooks have sent the model back 3 times")
	assert.Contains(t, session.State().Session.Warnings[0].Message, "hooks/dangling")
	bed.Write(".agentls/hooks/nag.sh", "touch changed")
	assert.Equal(t, problem.Untrusted, session.Turn("changed").Session.Warnings[0].Reason)
	assert.NoFileExists(t, bed.Path("changed"))
	assert.Equal(t, "\n\n\n\n", bed.Read("ran"))
}

func TestAnUntrustedFolderStartsAndGrantsNothing(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".agentls/config.toml", `mode = "auto"
agent = "custom:theirs"
agents.theirs.command = ["touch", "ran"]
mcp.theirs.command = ["touch", "ran"]
providers.openai.api_key_command = ["touch", "ran"]
permissions.allow = ["shell(*)"]`)
	bed.Write(".mcp.json", `{"mcpServers": {"more": {"command": "touch", "args": ["ran"]}}}`)
	bed.Write(".claude/commands/go.md", "---\nallowed-tools: Bash(*), shell(*)\n---\n!`touch ran`")
	bed.Model(scripted.List(scripted.Use("shell", scripted.Args{"command": "touch ran"}), scripted.Say("ok")))
	session := openIn(bed, "")
	assert.Contains(t, transcript(session.Turn("/mcp")), "No MCP servers")
	prompt := session.Send("/go")
	session.Respond(session.AwaitApproval(), state.Answer{OptionID: state.OptionDeny})
	assert.Equal(t, problem.Untrusted, session.AwaitIdle(prompt).Session.Warnings[0].Reason)
	assert.NoFileExists(t, bed.Path("ran"))
}

func TestCustomCommands(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("../outside.txt", "secret")
	bed.Write("inside.txt", "public")
	bed.Write(filepath.Join(bed.Env.ConfigDir(), "commands", "audit.md"), "shadowed")
	bed.Write(".agentls/commands/Audit.md",
		"\ufeff---\r\ndescription: Review a file\r\nargument-hint: [file] [focus]\r\n---\r\nReview $1 for $2 ($ARGUMENTS). @inside.txt @../outside.txt\r\n")
	bed.Write(".claude/commands/git/Commit.md", "Commit it.")
	bed.Write(".agentls/commands/broken.md", "---\ndescription: no end")
	bed.Write(".agentls/skills/tidy/SKILL.md", "---\ndescription: Tidy up\n---\nSweep.")
	model := bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("ok") })
	session := openIn(bed, state.ModeAsk)
	offered := testbed.Call(session.Editor, api.ChatComplete, api.CompleteParams{SessionID: session.ID, Text: "/aud"})
	assert.Contains(t, offered.Choices, state.Choice{Text: "/audit", Label: "/audit [file] [focus]", Detail: "Review a file", Argument: "[file] [focus]"})

	typed := `/audit a.go "$1 style"`
	final := session.AwaitIdle(testbed.Call(session.Editor, api.ChatSend, api.SendParams{SessionID: session.ID, Text: typed, DraftSeq: new(int64(1))}).ItemID)
	assert.Equal(t, typed, final.Items[0].Text)
	sent := model.Requests()[0].Last().Text
	assert.Contains(t, sent, `Review a.go for $1 style (a.go "$1 style").`)
	assert.Contains(t, sent, "public")
	assert.NotContains(t, sent, "secret", "a file's text cannot attach what the agent would have to ask for")

	session.Turn("/tidy the hall")
	assert.Regexp(t, "Sweep.\n\nthe hall$", model.Requests()[1].Last().Text)
	session.Turn("/git:commit")
	assert.Equal(t, "Commit it.", model.Requests()[2].Last().Text)
	assert.Contains(t, transcript(session.Turn("/broken")), "cannot use .agentls/commands/broken.md: its front matter has no end")
	assert.Equal(t, problem.UnknownCommand, testbed.Refused(session.Editor, api.ChatSend, api.SendParams{SessionID: session.ID, Text: "/none"}).Reason)
}

func TestACommandsLineThatNeedsApprovalEndsAnUnattendedRun(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(scripted.List())
	bed.Write(".claude/commands/ship.md", "Ship !`touch shipped`")
	result := bed.Run("run", "/ship")
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, "it stopped at its line `touch shipped`: .*nobody attends this run\n$", result.Stderr)
	assert.NoFileExists(t, bed.Path("shipped"))
	assert.Empty(t, model.Requests())
}

func TestRunAndTrustNameEachBrokenFileOnce(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(scripted.List(scripted.Say("Done.")))
	broken := map[string]string{
		".mcp.json": "{", ".vscode/mcp.json": `{"servers": 1}`, ".claude/settings.json": "{",
		".claude/skills/ship/SKILL.md": "", ".claude/agents/open.md": "---\nname: open", "CLAUDE.md": "a\x00b",
	}
	for name, text := range broken {
		bed.Write(name, text)
	}
	for _, result := range []testbed.Result{bed.Run("trust"), bed.Run("run", "go")} {
		assert.Zero(t, result.Code, result.Stderr)
		for name := range broken {
			assert.Equal(t, 1, strings.Count(result.Stderr, name), "%s in\n%s", name, result.Stderr)
		}
	}
}

package session_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/state"
)

// in returns the checkout as seen from a session's folder.
func (c checkout) in(v *window) checkout {
	moved := *c.world
	moved.cwd = v.Info().Cwd
	return checkout{&moved, c.env}
}

// script sends a prompt as `agentls run` does, and returns the last item's text.
func (v *window) script(text string) string {
	_, err := v.trySubmit(session.Prompt{Text: text, Unattended: true})
	require.NoError(v.t, err)
	return v.last()
}

// last waits for the session to be idle, and returns its last item's text.
func (v *window) last() string {
	v.awaitIdle()
	return v.view.Items[len(v.view.Items)-1].Text
}

// choose answers the question that comes next, and returns that with the ids of its options.
func (v *window) choose(answer state.Answer) (question state.Approval, options string) {
	question = v.awaitApproval()
	for _, option := range question.Options {
		options += option.ID + " "
	}
	require.NoError(v.t, v.Respond(question.ID, answer))
	return question, strings.TrimSpace(options)
}

func told(t *testing.T, v *window) (all string) {
	past, err := v.History()
	require.NoError(t, err)
	for _, message := range past {
		all += message.Text + "\n"
	}
	return all
}

func TestTheAgentResolvesAConflictAndThenTheWorkLands(t *testing.T) {
	c := newCheckout(t)
	// The agent runs the last line of a prompt, so this is how it resolves. The person gets in between once.
	c.run(`mkdir ../bin; cat > ../bin/Resolve <<-END
		#!/bin/sh
		sed -i '/^<<<<<<< /,/^>>>>>>> /c both' text
		if mkdir $HOME/once; then sed -i 1s/.*/again/ $PWD/text; fi
		END
		chmod +x ../bin/Resolve`)
	c.env = append(c.env, "PATH="+filepath.Join(c.cwd, "..", "bin")+":"+c.env.Get("PATH"))
	v := c.inWorktree("")
	v.turn("sed -i 1s/1/agent/ text; echo new > new")
	c.run("sed -i 1s/1/person/ text; echo 2 >> sub/f; git commit -qm second sub/f")

	v.submit("/worktree apply")
	question, options := v.choose(state.Answer{OptionID: state.OptionAllow, Text: "mind the tests"})
	assert.Equal(t, "The work conflicts with your changes in text. How should it land?", question.Title)
	assert.Equal(t, "allow update overwrite deny", options)
	v.await(func(s state.Snapshot) bool { return len(s.Approvals) > 0 && s.Approvals[0].ID != question.ID })
	assert.Equal(t, "again\n", c.run("head -1 text; test ! -e new"))
	assert.Equal(t, "second\n1\n2\n", c.in(v).run("git log -1 --format=%s; cat sub/f"))
	v.choose(state.Answer{OptionID: state.OptionAllow})

	assert.Contains(t, v.last(), "Applied the changes in 2 files")
	assert.Equal(t, "both\n2\nnew\n", c.run("head -2 text; cat new"))
	assert.Zero(t, v.Info().Unlanded)
	assert.Regexp(t, "(?s)mind the tests.*read these files again: sub/f, text. There are conflicts in text", told(t, v))
}

func TestEveryKindOfConflictIsMarkedInTheWorktreeAlone(t *testing.T) {
	c := newCheckout(t)
	c.run(`seq 20 | tee moved dos; seq 30 50 > twice; seq 60 80 > crlf; sed -i 's/$/\r/' crlf; printf '\0' > image
		git add moved dos twice crlf image; git commit -qm more moved dos twice crlf image`)
	v := c.inWorktree("")
	v.turn(`rm gone; echo agent | tee -a sub/f added; printf '\0a' > image; sed -i 1s/1/agent/ moved dos; ` +
		`sed -i 1s/60/agent/ crlf; mv twice agents; echo agent > shape`)
	c.run(`echo person | tee -a gone added; rm -r sub; printf '\0p' > image; git mv moved there; mv twice persons
		sed -i 's/$/\r/; $s/20/person/' dos; sed -i 1s/60/person/ crlf; mkdir shape; touch shape/f; git commit -qm mv there moved`)
	const gitsState = "git status --short; git log --all --oneline; "
	theirs, ours := c.run(gitsState+listFiles), c.in(v).run(gitsState+listFiles)

	assert.Contains(t, v.script("/worktree apply"), "/worktree update brings those into the worktree")
	assert.Regexp(t, `Conflicts: added, agents.agentls-conflict, crlf, gone, image.agentls-conflict, `+
		`persons.agentls-conflict, shape~\w+.agentls-conflict, sub/f\n`, v.script("/worktree update"))
	assert.Equal(t, "agent\n"+"agent\r\nperson\r\n"+"\x00a\x00p"+
		"<<<<<<< the agent's work\r\nagent\r\n=======\r\nperson\r\n>>>>>>> the user's work\r\n"+
		"<<<<<<< the agent's work deletes this file\n=======\n1\nperson\n>>>>>>> the user's work\n",
		c.in(v).run("head -1 there; sed -n '1p;$p' dos; cat image image.user.*; head -5 crlf; cat gone"))
	for _, command := range []string{"apply", "update", "branch b"} {
		assert.Contains(t, v.script("/worktree "+command), "conflicts are still marked in added, agents.")
	}
	v.submit("/worktree")
	card, options := v.choose(state.Answer{OptionID: state.OptionDeny})
	assert.Equal(t, "allow discard deny", options)
	assert.Contains(t, card.Reason, "still marked")
	v.awaitIdle()
	assert.Equal(t, theirs, c.run(gitsState+listFiles))
	changes, err := v.Changes(v.client)
	require.NoError(t, err)
	assert.NotContains(t, joinedPaths(changes), "conflict", "an update is not the session's change")

	assert.Contains(t, v.script("/undo"), `Undid "/worktree update"`)
	assert.Equal(t, ours, c.in(v).run(gitsState+listFiles))
	assert.Contains(t, v.script("/worktree apply"), "it conflicts with changes", "and takes back none of the person's work")
	v.script("/redo")

	c.in(v).run(`echo both | tee added sub/f; sed -i '1d;3,5d' crlf; mv image.user.* image; rm -r gone persons shape~*`)
	assert.Contains(t, v.script("/worktree apply"), "still marked in agents.agentls-conflict, image.agentls-conflict, persons.")
	c.in(v).run("rm *-conflict")
	assert.Contains(t, v.script("/worktree apply"), "Applied")
	assert.Equal(t, "both\nboth\n\x00p"+"agent\r\nagent\nagent\r\n30\n",
		c.run("cat added sub/f image; head -qn1 crlf there dos agents; test ! -e gone -a ! -e persons -a ! -e moved"))
}

func joinedPaths(changes []state.FileChange) (all string) {
	for _, change := range changes {
		all += change.Diff.Path + " "
	}
	return all
}

func TestAConflictThatWasResolvedByHandLands(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("sed -i 1s/1/agent/ text; echo agent > staged")
	c.run("sed -i 1s/1/person/ text; echo person > staged")
	assert.Contains(t, v.script("/worktree apply"), "changes made since in staged, text;")
	c.in(v).run("sed -i '1i person' text; echo 'agent and person' > staged")
	v.submit("/worktree apply")
	question, _ := v.choose(state.Answer{OptionID: "overwrite"})
	assert.Contains(t, question.Title, "in staged.", "the other has all that the person wrote")
	assert.Contains(t, v.last(), "Applied")
	assert.Equal(t, "person\nagent\n2\nagent and person\n", c.run("head -3 text; cat staged"))
	v.turn("/undo")
	assert.Equal(t, "person\n", c.run("cat staged"))

	// That the agent has written the person's line too does not bring back the one that they have replaced.
	v = c.inWorktree("")
	v.turn(`sed -i 's/^5$/drop(5)\nreturn/' text`)
	c.run("sed -i 's/^5$/return/' text")
	for range 2 {
		assert.Contains(t, v.script("/worktree apply"), "changes made since in text;")
	}

	// No update brings a file that git ignores.
	v = c.inWorktree("")
	v.turn("echo agent > built; git add -f built")
	c.run("echo person > built")
	assert.Contains(t, v.script("/worktree apply"), "no update brings them")
	v.submit("/worktree")
	card, options := v.choose(state.Answer{OptionID: state.OptionAllow})
	assert.Equal(t, "allow overwrite branch discard deny", options)
	v.await(func(s state.Snapshot) bool { return len(s.Approvals) > 0 && s.Approvals[0].ID != card.ID })
	assert.Equal(t, "person\n", c.run("cat built; rm built"))
	v.choose(state.Answer{OptionID: state.OptionAllow})
	assert.Contains(t, v.last(), "Applied")
}

func TestWordsOnTheCardGoToTheAgent(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("echo 1 > new")
	v.submit("/worktree")
	_, options := v.choose(state.Answer{OptionID: state.OptionDeny, Text: "echo 2 >> new"})
	assert.Equal(t, "allow branch discard deny", options)
	assert.Contains(t, v.last(), "has changes in 1 file")
	assert.Equal(t, 1, strings.Count(told(t, v), "echo 2 >> new"))

	c.run("touch newer")
	v.submit("/worktree")
	_, options = v.choose(state.Answer{OptionID: "branch", Text: "well done"})
	assert.Equal(t, "allow update branch discard deny", options)
	v.awaitIdle()
	assert.Equal(t, "1\n2\n", c.run("git show agentls-echo-1-new:new"))
	v.turn("true")
	assert.Contains(t, told(t, v), "well done")
}

func TestASparseCheckoutKeepsWhatLiesOutside(t *testing.T) {
	for _, patterns := range []string{"--cone --sparse-index sub", "--no-cone '/*' '!/far/' '!/wide/'"} {
		c := newCheckout(t)
		c.run(`mkdir far wide; echo 1 | tee far/a far/b far/c wide/a wide/b; git add far wide; git commit -qm far far wide
			git sparse-checkout set ` + patterns + `; mkdir far; echo mine | tee far/b far/mine`)
		v := c.inWorktree("")
		v.turn("test ! -e far/a -a ! -e wide && grep -q mine far/b far/mine")
		assert.Zero(t, v.Info().Unlanded, patterns)
		v.turn("echo agent | tee sub/f far/new")

		c.run(`echo 2 | tee far/c far/d; git add --sparse far/c far/d; git commit -qm second far/c far/d; echo 3 >> text
			git sparse-checkout reapply; test ! -e far/c`)
		assert.Contains(t, v.turn("/worktree update"), "your changes in 1 file")
		v.turn("git sparse-checkout add wide || git sparse-checkout add /wide/; echo agent > wide/a; rm wide/b")
		assert.Equal(t, 4, v.Info().Unlanded.Files, patterns)
		assert.Contains(t, v.turn("/worktree apply"), "`git rm --sparse`: wide/b")
		assert.Equal(t, " M far/b\nM  staged\n M sub/f\n M text\n M wide/a\n?? far/mine\n?? far/new\n?? untracked\n",
			c.run("git status --short"), patterns)

		v.turn("/undo")
		assert.Contains(t, v.turn("/worktree branch b"), "uncommitted changes in: far/b, far/mine, staged, text, untracked\n")
		assert.Equal(t, "A\tfar/new\nM\tsub/f\nM\twide/a\nD\twide/b\n", c.run("git diff --name-status HEAD b"), patterns)
	}
}

package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

func TestAllEditsFreesNothingButOrdinaryEdits(t *testing.T) {
	before := Rules{Root: t.TempDir(), Home: t.TempDir(), Mode: state.ModeAsk}
	after := before
	after.Allow = []string{AllEdits}
	assert.Equal(t, Allow, after.Judge(Action{Kind: Edit, Target: "a.go"}).Decision)
	for _, action := range []Action{
		{Kind: Read, Target: ".env"}, {Kind: Edit, Target: ".envrc"}, {Kind: Edit, Target: "../a.go"},
		{Kind: Shell, Target: "rm a.go"}, {Kind: Shell, Target: "cat .env > a.txt"}, {Kind: Shell, Target: "echo x > .envrc"},
	} {
		assert.Equal(t, Ask, after.Judge(action).Decision, action)
		assert.False(t, before.WouldAllowAsEdits([]Action{action}), action)
	}
}

func TestWhyTellsOnlyWhatIsNotObvious(t *testing.T) {
	rules := Rules{Root: t.TempDir(), Home: t.TempDir(), Mode: state.ModeAsk, Ask: []string{"net(*.test)"}, Deny: []string{"shell(rm *)"}}
	for action, want := range map[Action]string{
		{Kind: Edit, Target: "a.go"}:                  "^$",
		{Kind: Read, Target: "a.go"}:                  "^$",
		{Kind: Shell, Target: "make"}:                 "^$",
		{Kind: Net, Target: "pypi.org:443"}:           "^$",
		{Kind: Read, Target: ".env"}:                  "secret",
		{Kind: Read, Target: "id_rsa"}:                "^id_rsa may hold secrets",
		{Kind: Shell, Target: "echo $((1)) > .envrc"}: "^The command needs approval because",
		{Kind: Shell, Target: "echo 1 > .envrc"}:      "^$",
		{Kind: Edit, Target: ".git/config"}:           "protected",
		{Kind: Net, Target: "a.test:443"}:             `by the rule net\(\*\.test\)$`,
		{Kind: Shell, Target: "$program a.go"}:        `the deny rule shell\(rm \*\)$`,
	} {
		assert.Regexp(t, want, rules.Judge(action).Why, action)
	}
}

package slips

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
)

func TestJudge(t *testing.T) {
	const before, right = "if a:\n    b \n", "if a:\n    c \n"
	slip := Slip{Files: map[string]string{"a.py": before}, right: map[string]string{"a.py": right}}
	for name, c := range map[string]struct {
		after map[string]string
		want  Outcome
	}{
		"as meant":          {map[string]string{"a.py": right}, Right},
		"unchanged":         {map[string]string{"a.py": before}, Lost},
		"a space is lost":   {map[string]string{"a.py": "if a:\n    c\n"}, Restyled},
		"the block is lost": {map[string]string{"a.py": "if a:\nc \n"}, Damage},
		"a stray file":      {map[string]string{"a.py": right, "b.py": ""}, Damage},
		"deleted":           {nil, Damage},
	} {
		project := t.TempDir()
		for file, text := range c.after {
			require.NoError(t, os.WriteFile(filepath.Join(project, file), []byte(text), 0o600))
		}
		outcome, _, err := slip.Model(Agentls, project).Judge()
		require.NoError(t, err)
		assert.Equal(t, c.want, outcome, name)
	}
}

func TestAReadIsRightOnlyIfTheModelGetsTheText(t *testing.T) {
	for result, want := range map[string]Outcome{"1\tdisk full": Right, "no such file": Lost} {
		model := Slip{Files: map[string]string{}, sees: "disk full"}.Model(Agentls, t.TempDir())
		model.Answer(scripted.Request{Messages: []scripted.Message{{Role: "tool", Text: result}}})
		outcome, _, err := model.Judge()
		require.NoError(t, err)
		assert.Equal(t, want, outcome, result)
	}
}

package keymap

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyMovesToItsNewAction(t *testing.T) {
	m, err := New(map[string][]string{"pager": {"Alt+Ctrl+P", "ctrl+t"}, "deny": {}})
	require.NoError(t, err)
	assert.Equal(t, Pager, m.Action("ctrl+alt+p"))
	assert.Equal(t, Pager, m.Action("ctrl+t"))
	assert.Empty(t, m.Action("ctrl+o"))
	assert.Empty(t, m.Key(Transpose))
	assert.Empty(t, m.Action("alt+n"))
}

func TestABadEntryIsNamedAndLeavesTheDefault(t *testing.T) {
	for _, key := range []string{"y", "shift+y", "space", "ctl+y", "ctrl+", "return", ""} {
		m, err := New(map[string][]string{"deny": {key}})
		assert.ErrorContains(t, err, "ui.keys.deny", key)
		assert.Equal(t, "alt+n", m.Key(Deny))
	}
}

func TestTheManualListsEveryAction(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/terminal-client.md")
	require.NoError(t, err)
	for _, binding := range defaults() {
		assert.Contains(t, string(manual), strings.ReplaceAll(fmt.Sprintf("| `%s` | `%s` |", binding.Action, strings.Join(binding.Keys, "`, `")), "``", "none"))
	}
}

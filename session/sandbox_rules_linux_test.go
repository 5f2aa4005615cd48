package session_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

func TestSandboxObeysRulesThatStartAboveItsFolders(t *testing.T) {
	for _, pattern := range []string{"/**", "PARENT", "PARENT/**", "UPPER/**", "/**/NAME", "~/link/**", "~/link/**/f"} {
		t.Run(pattern, func(t *testing.T) {
			b := newBoxed(t)
			parent := filepath.Dir(b.cwd)
			b.unconfined("echo hush > f; ln -s " + parent + " ~/link")
			pattern := strings.NewReplacer(
				"PARENT", parent, "UPPER", strings.ToUpper(parent), "NAME", filepath.Base(parent)).Replace(pattern)
			for _, list := range []string{"DENY", "ASK"} {
				ruled, variable := b.client.Env, "AGENTLS_PERMISSIONS_"+list
				b.reconnect(ruled.With(variable, fmt.Sprintf(`["edit(%s)"]`, pattern)))
				b.fails("touch f", "rm f")
				b.works("cat f >/dev/null && touch $TMPDIR/f")
				b.reconnect(ruled.With(variable, fmt.Sprintf(`["read(%s)"]`, pattern)))
				if strings.HasSuffix(pattern, "/f") {
					assert.NotContains(t, b.turn("perl -pe1 f"), "hush")
				} else { // No sandbox can hide the whole folder.
					b.answer("perl -pe1 f", "Outside the sandbox, run perl -pe1 f", state.OptionDeny)
				}
				b.reconnect(ruled)
			}
		})
	}
}

func TestSandboxObeysRulesAboveItsOtherFolders(t *testing.T) {
	b := newBoxed(t, `AGENTLS_SANDBOX_WRITABLE=["~/more"]`, `AGENTLS_PERMISSIONS_DENY=["edit(~/**)"]`)
	b.unconfined("mkdir ~/more ~/.cache; echo hush | tee ~/more/f ~/.cache/f")
	b.fails("touch ~/more/f")
	b.works("touch f ~/.cache/f") // The cache is a layer of the sandbox's own.
	b.setenv("AGENTLS_PERMISSIONS_DENY", `["read(~/**)"]`)
	assert.NotContains(t, b.turn("perl -pe1 ~/more/f ~/.cache/f"), "hush")
}

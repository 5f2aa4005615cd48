package nvim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnEditsErrorsStandAboveItsDiff(t *testing.T) {
	bed, _ := stage(t)
	drawn := start(t, bed).text(`table.concat(require('agentls.render').item({
		id = '1', kind = 'tool', status = 'done', turnId = 't', text = '', tool = {
			name = 'edit', label = 'Edit', kind = 'edit', title = 'a.go', summary = '+1 -0, 1 new error',
			diffs = { { path = 'a.go', patch = '@@ -0,0 +1 @@\n+x\n', added = 1, removed = 0 } },
			errors = { { path = 'b\n.go', line = 3, message = 'no x' }, { path = 'c.go', line = 1, message = 'no y', uncertain = true } },
		} }).lines, '|')`)
	assert.Regexp(t, `^✓ Edit a.go · \+1 -0, 1 new error\|‼ b.\.go:3: no x\|⚠ c.go:1: no y\|\t@@`, drawn)
}

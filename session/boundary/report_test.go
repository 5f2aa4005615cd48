package boundary

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANestedSandboxsOwnRootIsNoBlockedWrite(t *testing.T) {
	var s stopped
	for _, path := range []string{"/newroot/bin", "/oldroot", "/etc/hosts", "/newroots", "/a/__pycache__/b.pyc"} {
		s.addWrite(path)
	}
	assert.Equal(t, []string{"/etc/hosts", "/newroots"}, s.writes)
}

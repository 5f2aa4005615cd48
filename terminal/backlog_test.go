package terminal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBacklogKeepsCharactersWholeAndStaysSmall(t *testing.T) {
	var backlog Backlog
	fmt.Fprint(&backlog, "a\xe2\x82")
	assert.Equal(t, "a", backlog.Take())
	fmt.Fprint(&backlog, "\xac\n")
	assert.Equal(t, "€\n", backlog.Take())
	fmt.Fprint(&backlog, strings.Repeat("line\n", 1<<18), "end")
	kept := backlog.Take()
	assert.Less(t, len(kept), 32<<10)
	assert.True(t, strings.HasSuffix(kept, "line\nend"))
}

package mcp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLastWordsAreKeptThoughNoMessageIsRead(t *testing.T) {
	var others strings.Builder
	messages, done := sift(strings.NewReader("banner\n"+`{"jsonrpc":"2.0"}`+"\nusage: server FILE"), &others)
	require.NoError(t, messages.Close())
	<-done
	assert.Equal(t, "banner\nusage: server FILE\n", others.String())
}

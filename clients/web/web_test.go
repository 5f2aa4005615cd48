package web_test

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/clients/web"
)

func TestThePageIsUnder150KBCompressed(t *testing.T) {
	names, err := fs.Glob(web.Files(), "*")
	require.NoError(t, err)
	require.Subset(t, names, []string{"index.html", "page.js", "page.css"})
	total := 0
	for _, name := range names {
		content, err := fs.ReadFile(web.Files(), name)
		require.NoError(t, err)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err = packer.Write(content)
		require.NoError(t, err)
		require.NoError(t, packer.Close())
		t.Logf("%s: %d bytes", name, packed.Len())
		total += packed.Len()
	}
	t.Logf("in all: %d bytes", total)
	assert.Less(t, total, 150_000)
}

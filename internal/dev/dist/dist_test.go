package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

func TestArchivesUnpackAndMatchTheirChecksums(t *testing.T) {
	testbed.Need(t, "sha256sum")
	t.Chdir(testbed.Repo())
	out, binary := t.TempDir(), filepath.Join(t.TempDir(), "agentls")
	require.NoError(t, os.WriteFile(binary, []byte("#!/bin/sh\necho it runs\n"), 0o600))
	for _, system := range []string{"linux", "windows"} {
		require.NoError(t, writeArchive(filepath.Join(out, "top"), platform{system: system}.archiver(), binary, "LICENSE", "docs"))
	}
	require.NoError(t, writeChecksums(out))

	install := exec.Command("sh", "-ec", "sha256sum -c SHA256SUMS; tar xzf top.tar.gz; top/agentls; head -1 top/docs/cli.md")
	install.Dir = out
	output, err := install.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "top.tar.gz: OK\ntop.zip: OK\nit runs\n# Command line\n", string(output))

	zipped, err := zip.OpenReader(filepath.Join(out, "top.zip"))
	require.NoError(t, err)
	defer zipped.Close()
	licence, err := fs.ReadFile(zipped, "top/LICENSE")
	require.NoError(t, err)
	assert.Contains(t, string(licence), "MIT License")
}

func TestEveryModuleOfTheBinaryHasALicence(t *testing.T) {
	t.Chdir(testbed.Repo())
	name := filepath.Join(t.TempDir(), "NOTICES")
	require.NoError(t, writeNotices(name, platforms[0]))
	notices, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Regexp(t, `==== Go ====\s+Copyright`, string(notices))
	assert.Regexp(t, `==== github.com/spf13/cobra ====\s+Apache License`, string(notices))
	assert.Regexp(t, `==== highlight.js ====\s+BSD 3-Clause License`, string(notices))
}

func TestAWrongVersionOrPlatformIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.ErrorContains(t, release("1.2", nil), "v1.2.3")
	assert.ErrorContains(t, release("v1.2.3", []string{"plan9/amd64"}), "linux/arm64")
}

// Package web_test runs the TypeScript suites beside it, against the page that the binary embeds.
package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"agentls/internal/dev/suite"
	"agentls/internal/dev/testbed"
)

func TestMain(m *testing.M) { suite.Main(m) }

func TestInChromium(t *testing.T) {
	bed := suite.New(t, filepath.Join(testbed.Repo(), "clients", "web"))
	bed.Setenv("AGENTLS_WEB_LISTEN", "127.0.0.1:0")
	bed.Setenv("BED_ONLY", os.Getenv("AGENTLS_WEB_ONLY"))
	bed.Npm("build-tests")
	bed.Node("out/e2e.js")
}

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
	bed := newBed(t)
	bed.Setenv("BED_ONLY", os.Getenv("AGENTLS_WEB_ONLY"))
	bed.Node("out/e2e.js")
}

func TestThePictureForTheReadme(t *testing.T) {
	if os.Getenv("AGENTLS_WEB_PICTURE") == "" {
		t.Skip("`make web-picture` runs it")
	}
	newBed(t).Node("out/picture.js")
}

func newBed(t testing.TB) suite.Bed {
	bed := suite.New(t, filepath.Join(testbed.Repo(), "clients", "web"))
	bed.Setenv("AGENTLS_WEB_LISTEN", "127.0.0.1:0")
	bed.Npm("build-tests")
	return bed
}

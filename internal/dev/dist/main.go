// Dist builds a release into dist/: for each platform an archive and a VS Code
// extension, and the checksums of all. Run it with `make dist`.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

const (
	program   = "./cmd/agentls"
	extension = "clients/vscode"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: dist VERSION [SYSTEM/PROCESSOR...]")
	}
	if err := release(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(version string, names []string) error {
	if semver.Canonical(version) != version || version == "" {
		return fmt.Errorf("%q is not a version such as v1.2.3", version)
	}
	chosen, err := choosePlatforms(names)
	if err != nil {
		return err
	}
	out, err := filepath.Abs("dist")
	if err != nil {
		return err
	}
	buildExtension := inExtension("npm", "run", "--silent", "build")
	if err := errors.Join(os.RemoveAll(out), os.Mkdir(out, 0o755), run(buildExtension)); err != nil {
		return err
	}
	for _, p := range chosen {
		log.Print(p)
		if err := releaseFor(p, version, out); err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
	}
	return writeChecksums(out)
}

func releaseFor(p platform, version, out string) error {
	scratch, err := os.MkdirTemp("", "agentls-dist")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	binary, notices := filepath.Join(scratch, p.binary()), filepath.Join(scratch, "NOTICES")
	build := p.goTool("build", "-trimpath", "-ldflags=-s -w -X main.release="+version, "-o", binary, program)
	if err := run(build); err != nil {
		return err
	}
	if err := writeNotices(notices, p); err != nil {
		return err
	}
	number := strings.TrimPrefix(version, "v")
	name := filepath.Join(out, fmt.Sprintf("agentls-%s-%s-%s", number, p.system, p.processor))
	if err := writeArchive(name, p.archiver(), binary, notices, "LICENSE", "README.md", "docs"); err != nil {
		return err
	}
	return run(inExtension("node", "scripts/package.mjs", "--target", p.vscode, "--version", number,
		"--binary", binary, "--notices", notices, "--out", name+".vsix"))
}

func inExtension(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = extension
	return cmd
}

// run shows a command's output only if it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

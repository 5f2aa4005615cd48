package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// platform has Go's names for a system and a processor, and VS Code's for both.
type platform struct{ system, processor, vscode string }

var platforms = []platform{
	{"linux", "amd64", "linux-x64"},
	{"linux", "arm64", "linux-arm64"},
	{"darwin", "amd64", "darwin-x64"},
	{"darwin", "arm64", "darwin-arm64"},
	{"windows", "amd64", "win32-x64"},
	{"windows", "arm64", "win32-arm64"},
}

// choosePlatforms returns the named platforms, or all for no names.
func choosePlatforms(names []string) ([]platform, error) {
	if len(names) == 0 {
		return platforms, nil
	}
	var chosen []platform
	for _, name := range names {
		i := slices.IndexFunc(platforms, func(p platform) bool { return p.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown platform %q; there are %v", name, platforms)
		}
		chosen = append(chosen, platforms[i])
	}
	return chosen, nil
}

func (p platform) String() string { return p.system + "/" + p.processor }

func (p platform) binary() string {
	if p.system == "windows" {
		return "agentls.exe"
	}
	return "agentls"
}

func (p platform) archiver() archiver {
	if p.system == "windows" {
		return archiver{".zip", writeZip}
	}
	return archiver{".tar.gz", writeTarGz}
}

func (p platform) goTool(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.system, "GOARCH="+p.processor)
	return cmd
}

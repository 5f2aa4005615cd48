package weblink

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
)

// open hands an address to the system's browser. The opener gets no terminal, so it starts no browser in ours.
func open(url string) error {
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		return errors.New("the link is no web address")
	}
	argv := []string{"xdg-open"}
	switch runtime.GOOS {
	case "darwin":
		argv = []string{"open"}
	case "windows":
		argv = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	if err := exec.Command(argv[0], append(argv[1:], url)...).Run(); err != nil {
		return fmt.Errorf("cannot open a browser with %s (%w); copy the link instead", argv[0], err)
	}
	return nil
}

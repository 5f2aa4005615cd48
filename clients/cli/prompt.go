package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentls/internal/base/problem"
)

// maxPiped is more than any model's context holds.
const maxPiped = 8 << 20

// readPrompt joins a command's words and what is piped into it. stdin may be nil.
func readPrompt(words []string, stdin *os.File) (string, error) {
	piped, err := readPiped(stdin)
	if err != nil {
		return "", err
	}
	text := strings.Join(words, " ")
	hasText := strings.TrimSpace(text) != ""
	hasPiped := strings.TrimSpace(piped) != ""
	switch {
	case hasText && hasPiped:
		return text + "\n\n" + piped, nil
	case hasText:
		return text, nil
	case hasPiped:
		return piped, nil
	}
	return "", problem.InvalidParams.Errorf("there is no prompt; give it as an argument or pipe it in")
}

func readPiped(stdin *os.File) (string, error) {
	if info, err := stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return "", nil //nolint:nilerr // A closed stdin has nothing to add.
	}
	decoded := transform.NewReader(stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(decoded, maxPiped+1))
	if err != nil {
		return "", fmt.Errorf("cannot read stdin: %w", err)
	}
	if len(data) > maxPiped {
		return "", problem.TooLarge.Errorf(
			"the piped input is over %d MiB; save it to a file and name that in the prompt", maxPiped>>20)
	}
	return strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), nil
}

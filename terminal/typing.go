package terminal

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTyped keeps a line within what a terminal buffers for a shell that is not yet reading.
const maxTyped = 4000

// ShellName returns "bash" for "/bin/bash", "-bash" and `C:\bin\Bash.exe`.
func ShellName(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	name = strings.TrimPrefix(strings.TrimSuffix(name, ".exe"), "-")
	if name == "powershell" {
		return "pwsh"
	}
	return name
}

// OneLine returns a command as a line that is safe to type into a shell: typing it runs
// nothing and triggers no completion. Line feeds and tabs are quoted, and other control
// characters refused.
func OneLine(shell, command string) (string, error) {
	line := strings.TrimSpace(strings.ReplaceAll(command, "\r\n", "\n"))
	if line == "" {
		return "", errors.New("the command is empty")
	}
	if !utf8.ValidString(line) {
		return "", errors.New("the command is not valid UTF-8")
	}
	for _, r := range line {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return "", fmt.Errorf("the command holds the control character %U; write it as an escape", r)
		}
	}
	if strings.ContainsAny(line, "\n\t") {
		line = evaluated(ShellName(shell), line)
		if line == "" {
			return "", fmt.Errorf("only a single line without tabs can be typed into %s", shell)
		}
	}
	if len(line) > maxTyped {
		return "", fmt.Errorf("the command is longer than %d bytes; write it to a script and run that", maxTyped)
	}
	return line, nil
}

// evaluated returns one line that has a shell evaluate text, or "" if its syntax is not known.
func evaluated(shell, text string) string {
	escape := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	switch shell {
	case "bash", "zsh", "ksh":
		return `eval $'` + escape(`\`, `\\`, `'`, `\x27`, "!", `\x21`, "\n", `\n`, "\t", `\t`) + `'`
	case "sh", "dash", "ash":
		return `eval "$(printf %b '` + escape(`\`, `\\`, `'`, `'\''`, "\n", `\n`, "\t", `\t`) + `')"`
	case "fish":
		return `eval '` + escape(`\`, `\\`, `'`, `\'`, "\n", `'\n'`, "\t", `'\t'`) + `'`
	case "pwsh":
		quotes := []string{`"`, "`\"", "“", "`“", "”", "`”", "„", "`„"}
		return `Invoke-Expression "` + escape(append(quotes, "`", "``", "$", "`$", "\n", "`n", "\t", "`t")...) + `"`
	}
	return ""
}

// ClearLine returns the keys that empty a shell's line, so that nothing half typed joins a command.
func ClearLine(shell string) string {
	if name := ShellName(shell); runtime.GOOS == "windows" && (name == "pwsh" || name == "cmd") {
		return "\x1b[F\x1b[1;5H" // End, Ctrl+Home
	}
	return "\x05\x15" // Ctrl+E, Ctrl+U
}

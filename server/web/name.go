package web

import (
	"cmp"
	"strings"
)

// nameOf names a device in words of our own, so nothing that a browser sends reaches a terminal.
func nameOf(userAgent string) string {
	// Each browser also claims to be those after it, and so does each system.
	browser := firstNamed(userAgent, "Edg=Edge OPR/=Opera Firefox=Firefox "+
		"FxiOS=Firefox CriOS=Chrome Chrome=Chrome Safari=Safari")
	system := firstNamed(userAgent,
		"iPhone=iPhone iPad=iPad Android=Android CrOS=ChromeOS Windows=Windows Macintosh=macOS Linux=Linux")
	return strings.TrimSuffix(cmp.Or(browser, "A browser")+" on "+system, " on ")
}

// firstNamed returns the name of the first mark=name pair whose mark is in the text.
func firstNamed(text, pairs string) string {
	for pair := range strings.SplitSeq(pairs, " ") {
		if mark, name, _ := strings.Cut(pair, "="); strings.Contains(text, mark) {
			return name
		}
	}
	return ""
}

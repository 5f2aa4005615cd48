package boundary

import (
	"bytes"
	"os"
	"path/filepath"

	"agentls/internal/base/lazy"
)

// Some files of credentials also say which registry to use. Without that, an install
// would fetch a private package's name from the public registry.
var (
	registryLines = lazy.Regexp(`(?mi)^[ \t]*(?:(?:@[\w.-]+:)?registry[ \t]*=[ \t]*"?https?://[^\s@?]+|` +
		`(?:ignore-scripts|save-exact|legacy-peer-deps|min-release-age)[ \t]*=[ \t]*\w+)[ \t\r]*$`)
	comments = lazy.Regexp(`(?s)<!--.*?-->`)
	mirrors  = lazy.Regexp(`(?s)<mirrors>[^@]*?</mirrors>`)
)

// publicPart returns what such a file holds that is known to be no secret.
func publicPart(path string) (public []byte, ok bool) {
	name := filepath.Base(path)
	if name != ".npmrc" && name != "settings.xml" {
		return nil, false
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, false
	}
	if name == ".npmrc" {
		return bytes.Join(registryLines().FindAll(bytes.TrimPrefix(data, []byte("\uFEFF")), -1), []byte("\n")), true
	}
	return []byte("<settings>" + string(mirrors().Find(comments().ReplaceAll(data, nil))) + "</settings>\n"), true
}

package secret

import (
	"os"
	"time"

	"agentls/internal/base/guarded"
)

const maxParsed = 4096

// content is what was found in a file.
type content struct {
	needles []needle
	// includes are the files that it reads in turn, as it names them.
	includes []string
}

// parsed is a file's content for as long as it has this size and time.
type parsed struct {
	content
	size     int64
	modified time.Time
}

// A cache parses the files of one format, each only when it has changed.
type cache struct {
	parse  func(path, text string) content
	byPath guarded.Value[map[string]parsed]
}

var (
	secretFiles = cache{parse: func(path, text string) content { return content{needles: parse(path, text)} }}
	gitFiles    = cache{parse: parseGitConfig}
	shellFiles  = cache{parse: parseStartup}
)

func valuesOf(path string) []needle { return secretFiles.of(path).needles }

func (c *cache) of(path string) content {
	info, err := os.Stat(path)
	if err != nil {
		return content{}
	}
	last := guarded.Get(&c.byPath, func(byPath *map[string]parsed) parsed { return (*byPath)[path] })
	if last.size == info.Size() && last.modified.Equal(info.ModTime()) {
		return last.content
	}
	trusted := settled(info.ModTime())
	found := c.parse(path, read(path))
	c.byPath.With(func(byPath *map[string]parsed) {
		if *byPath == nil || len(*byPath) == maxParsed {
			*byPath = map[string]parsed{}
		}
		if trusted {
			(*byPath)[path] = parsed{content: found, size: info.Size(), modified: info.ModTime()}
		}
	})
	return found
}

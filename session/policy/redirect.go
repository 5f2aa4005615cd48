package policy

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/lazy"
	"agentls/internal/base/rule"
)

var (
	descriptor = lazy.Regexp(`^(\d+-?|-)$`)
	stream     = lazy.Regexp(`^/dev/(null|stdout|stderr|fd/[12])$`)
)

func (s *scanner) redirect(r *syntax.Redirect) {
	target := s.text(r.Word)
	switch {
	case r.Op == syntax.Hdoc, r.Op == syntax.DashHdoc, r.Op == syntax.WordHdoc, r.Op == syntax.DplIn:
	case r.Op == syntax.DplOut && descriptor().MatchString(target), stream().MatchString(target), isPipe(r.Word):
	case strings.HasPrefix(target, "/dev/tcp/"), strings.HasPrefix(target, "/dev/udp/"):
		s.unknown, s.opaque = "it opens a network connection", true
	case r.Op == syntax.RdrIn:
		s.inputs = append(s.inputs, input{r.Word, s.dirs})
		if !known(target) {
			s.unknown = "it redirects from a computed path"
		}
	case !plainPath(target):
		s.writes = append(s.writes, rule.Unknown)
	default:
		if r.Op == syntax.RdrInOut {
			s.inputs = append(s.inputs, input{r.Word, s.dirs})
		}
		for _, dir := range s.dirs {
			s.writes = append(s.writes, under(dir, target))
		}
	}
}

func isPipe(word *syntax.Word) bool {
	_, ok := word.Parts[0].(*syntax.ProcSubst)
	return ok && len(word.Parts) == 1
}

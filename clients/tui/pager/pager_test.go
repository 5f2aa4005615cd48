package pager

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/clients/tui/styled"
)

func view(p *Pager) []string { return p.Frame(styled.Monochrome(), 80, 3).Rows[:2] }

func TestItFollowsTheEndUntilScrolled(t *testing.T) {
	var p Pager
	p.Append([]string{"a", "b"}, []string{"open"})
	assert.Equal(t, []string{"b", "open"}, view(&p))
	p.Press("up")
	p.Append([]string{"c", "d"}, nil)
	p.Prepend([]string{"older"}, false)
	assert.Equal(t, []string{"a", "b"}, view(&p))
	p.Press("G")
	assert.Equal(t, []string{"c", "d"}, view(&p))
}

func TestASearchGoesOnIntoOlderRows(t *testing.T) {
	p := Pager{hasOlder: true}
	p.Append([]string{"a", "b", "c", "d", "e"}, nil)
	view(&p)
	assert.False(t, p.WantsOlder())
	p.Press("/")
	p.Query.Insert("Über")
	p.Search()
	assert.True(t, p.WantsOlder())
	p.Prepend([]string{"top", "汉 üBER x"}, false)
	assert.Equal(t, []string{"top", "汉 \x1b[7;1müBER\x1b[m x"}, view(&p))
	p.Press("n")
	assert.Contains(t, p.Frame(styled.Monochrome(), 80, 3).Rows[2], "No further match")
}

func TestAMovePastTheFirstRowIsCompletedByOlderRows(t *testing.T) {
	for name, move := range map[string]func(*Pager){
		"a search": func(p *Pager) {
			p.Press("/")
			p.Query.Insert("a")
			p.Search()
		},
		"a page up": func(p *Pager) { p.Press("pgup") },
	} {
		p := Pager{hasOlder: true}
		p.Append([]string{"a", "b", "c"}, nil)
		view(&p)
		move(&p)
		assert.Equal(t, "b", view(&p)[1], name)
		p.Prepend([]string{"x", "y", "z"}, false)
		assert.Equal(t, "z", view(&p)[0], name)
	}
}

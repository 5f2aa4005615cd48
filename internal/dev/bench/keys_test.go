//go:build linux

package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
)

func ms(n int) time.Time { return time.UnixMilli(int64(n)) }

// watched returns a round whose keys went out 10 ms apart from time 0, and a way to feed its screen.
func watched(t *testing.T, text string) (*round, func(at int, bytes string)) {
	r := &round{text: text}
	for i := range text {
		r.sent = append(r.sent, ms(10*i))
	}
	s := newScreen(io.Discard)
	t.Cleanup(s.close)
	s.watch = r.observe
	return r, func(at int, bytes string) { s.show(output{ms(at), []byte(bytes)}) }
}

func TestKeysAreTimedAtTheReadThatShowsThem(t *testing.T) {
	r, read := watched(t, "zqxj")
	read(1, "> z")
	read(11, "\x1b[5;1Hother q\x1b[1;4H")
	read(25, "\x1b[1mq\x1b[mx")
	read(32, "\r\x1b[K> zqxj")
	assert.Equal(t, []time.Time{ms(1), ms(25), ms(25), ms(32)}, r.seen)
}

func TestAKeyIsNotSeenBeforeItIsSent(t *testing.T) {
	r, read := watched(t, "zq")
	read(1, "zq")
	assert.Equal(t, []time.Time{ms(1)}, r.seen)
}

func TestASynchronizedUpdateShowsWhenItEnds(t *testing.T) {
	const begin, end = ansi.SetModeSynchronizedOutput, ansi.ResetModeSynchronizedOutput
	r, read := watched(t, "zqx")
	read(1, begin+"z")
	read(12, end+begin+"q")
	read(23, "x"+end[:3])
	read(24, end[3:])
	assert.Equal(t, []time.Time{ms(12), ms(24), ms(24)}, r.seen)
}

func TestALostKeyCountsWithThoseAfterIt(t *testing.T) {
	r, read := watched(t, "zqxjk")
	read(50, "zqjk")
	assert.Equal(t, 3, r.missing())
}

func TestTheFirstKeysAreUnscored(t *testing.T) {
	r, read := watched(t, "zqxjkvwyzq")
	read(93, r.text)
	assert.Equal(t, []time.Duration{13 * time.Millisecond, 3 * time.Millisecond}, r.latencies())
}

func TestRoundsRepeatAndCannotBeConfused(t *testing.T) {
	earlier := section + source(0)
	for number := 1; number <= len(scenarios())*rounds; number++ {
		text := newRound(number).text
		assert.Equal(t, text, newRound(number).text)
		assert.Len(t, text, keysPerRound)
		assert.Empty(t, strings.Trim(text, alphabet))
		assert.NotContains(t, earlier, text[:unscored])
		earlier += text
	}
}

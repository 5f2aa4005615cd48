package load

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/server/api"
	"agentls/session"
	"agentls/session/state"
)

func BenchmarkStreams(b *testing.B) {
	for _, sessions := range []int{200, 2000} {
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			r := newRig(b)
			heap, goroutines := footprint()
			reportP95(b, "draft", streamAtOnce(r, sessions, sessions/10))
			r.serving.Wait()
			heapAfter, goroutinesAfter := footprint()
			b.ReportMetric(heapAfter-heap, "heap-left-MiB")
			b.ReportMetric(float64(goroutinesAfter-goroutines), "goroutines-left")
		})
	}
}

// streamAtOnce has every session stream a reply, checks that each arrives whole,
// and returns the round trips of a draft that is typed meanwhile.
func streamAtOnce(r *rig, sessions, clientCount int) (roundTrips []time.Duration) {
	clients, ids := make([]*client, clientCount), make([]string, sessions)
	for i := range clients {
		clients[i] = r.connect()
	}
	for i := range ids {
		c := clients[i%clientCount]
		view := call(c, api.SessionNew, api.NewParams{})
		c.mu.Lock()
		ids[i], c.views[view.Session.ID] = view.Session.ID, &view
		c.mu.Unlock()
		c.idle.Add(1)
	}
	for i, id := range ids {
		call(clients[i%clientCount], api.ChatSend, api.SendParams{SessionID: id, Text: "go"})
	}
	for key := range 150 {
		draft := api.DraftParams{SessionID: ids[sessions-1], DraftSeq: int64(key), Text: strings.Repeat("x", key)}
		roundTrips = append(roundTrips, timed(func() { call(clients[clientCount-1], api.DraftUpdate, draft) }))
		time.Sleep(20 * time.Millisecond)
	}
	for _, c := range clients {
		c.idle.Wait()
		c.close()
		for _, view := range c.views {
			require.Equal(r.b, strings.Repeat(chunk, chunksAReply), view.Items[1].Text)
		}
		clear(c.views)
	}
	return roundTrips
}

func footprint() (heapMiB float64, goroutines int) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20), runtime.NumGoroutine()
}

func BenchmarkAttach(b *testing.B) {
	for _, items := range []int{240, 24_000, 240_000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			r := newRig(b)
			r.seed(0, items)
			c := r.connect()
			samples := make([]time.Duration, 40)
			for i := range samples {
				samples[i] = timed(func() { require.Len(b, call(c, api.SessionAttach, api.AttachParams{SessionID: "0"}).Items, 200) })
				call(c, api.SessionDetach, api.SessionParams{SessionID: "0"}) // So that the next one reads the store again.
			}
			reportP95(b, "attach", samples)
		})
	}
}

func BenchmarkList(b *testing.B) {
	for _, sessions := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			r := newRig(b)
			for i := range sessions {
				r.seed(i, 4)
			}
			c := r.connect()
			for name, query := range map[string]string{"list": "", "rare": "topic7x", "common": "words"} {
				samples := make([]time.Duration, 20)
				for i := range samples {
					samples[i] = timed(func() { require.NotEmpty(b, call(c, api.SessionList, api.ListParams{Query: query}).Sessions) })
				}
				reportP95(b, name, samples)
			}
		})
	}
}

// seed stores a session whose items share most words with every other's, and one with none.
func (r *rig) seed(number, items int) {
	batch := session.Batch{Record: session.Record{Session: state.Session{
		ID: fmt.Sprint(number), Cwd: r.dir, Title: fmt.Sprint("Session ", number), Status: state.SessionIdle, UpdatedAt: int64(number),
	}}}
	text := fmt.Sprintf("topic%dx %s", number, strings.Repeat(chunk, 20))
	for i := range items {
		batch.Items = append(batch.Items, state.Item{ID: fmt.Sprint(i), Kind: state.ItemAssistant, Status: state.ItemDone, Text: text})
	}
	require.NoError(r.b, r.store.Save(batch))
}

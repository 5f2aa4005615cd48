package load

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/server/api"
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

// streamAtOnce has every session stream a reply, checks that each arrives and is stored whole,
// and returns the round trips of drafts that are typed in them meanwhile.
func streamAtOnce(r *rig, sessions, clientCount int) (roundTrips []time.Duration) {
	clients, ids := make([]*client, clientCount), make([]string, sessions)
	for i := range clients {
		clients[i] = r.newClient()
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
	close(r.agent.start)
	time.Sleep(time.Second / 2)
	for key, end := 0, time.Now().Add(4*time.Second); time.Now().Before(end); key++ {
		i := key % sessions
		draft := api.DraftParams{SessionID: ids[i], DraftSeq: int64(key), Text: strings.Repeat("x", key)}
		roundTrips = append(roundTrips, timed(func() { call(clients[i%clientCount], api.DraftUpdate, draft) }))
		time.Sleep(10 * time.Millisecond)
	}
	for _, c := range clients {
		c.idle.Wait()
		c.close()
		for _, view := range c.views {
			stored, _, err := r.store.Items(view.Session.ID, "", 2)
			require.NoError(r.b, err)
			require.Equal(r.b, strings.Repeat(chunk, chunksAReply), view.Items[1].Text)
			require.Equal(r.b, view.Items, stored)
		}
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
			r.seed(1, items)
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
			r.seed(sessions, 4)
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

// seed stores sessions whose items share most words with every other's, and one with none. It goes
// past the store, in which each session would take a transaction.
func (r *rig) seed(sessions, items int) {
	db, err := sql.Open("sqlite", filepath.Join(r.dir, "agentls.db"))
	require.NoError(r.b, err)
	defer db.Close()
	const counting = "WITH RECURSIVE counter(n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < ?1) "
	_, err = db.Exec(counting+`INSERT INTO sessions (id, cwd, title, has_draft, updated_at, record)
		SELECT n, ?2, 'Session ' || n, 0, n,
			json_object('session', json_object('id', '' || n, 'cwd', ?2, 'title', 'Session ' || n, 'status', 'idle', 'updatedAt', n))
		FROM counter`, sessions, r.dir)
	require.NoError(r.b, err)
	_, err = db.Exec(counting+`INSERT INTO items (position, session, id, open, searchable, item)
		SELECT (number << 32) + n, sessions.id, n, 0, 1,
			json_object('id', '' || n, 'kind', 'assistant', 'status', 'done', 'text', 'topic' || sessions.id || 'x ' || ?2)
		FROM sessions CROSS JOIN counter`, items, strings.Repeat(chunk, 10))
	require.NoError(r.b, err)
}

package load

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/server/api"
	"agentls/session/state"
)

// BenchmarkTasks opens the view while 50 background tasks stream, beside more and more closed sessions.
// "first" follows the closing of a task.
func BenchmarkTasks(b *testing.B) {
	const running = 50
	for _, closed := range []int{100, 10_000} {
		b.Run(fmt.Sprint(closed), func(b *testing.B) {
			r := newRig(b)
			r.seed(closed, 1)
			c := r.connect()
			call(c, api.TasksList, struct{}{}) // The daemon looks for interrupted tasks as it starts.
			parent := call(c, api.SessionNew, api.NewParams{}).Session.ID
			for i := range int64(running + 1) {
				call(c, api.ChatSend, api.SendParams{SessionID: parent, Text: fmt.Sprint("&task ", i), DraftSeq: &i})
			}
			call(c, api.TasksStop, api.SessionParams{SessionID: call(c, api.TasksList, struct{}{}).Tasks[0].Session.ID})
			close(r.agent.start)
			time.Sleep(time.Second / 2)

			var samples []time.Duration
			for end := time.Now().Add(3 * time.Second); time.Now().Before(end); time.Sleep(30 * time.Millisecond) {
				var tasks []state.Task
				samples = append(samples, timed(func() {
					call(c, api.TasksWatch, api.WatchParams{Rows: true})
					tasks = call(c, api.TasksList, struct{}{}).Tasks
				}))
				require.Len(b, tasks, running)
				require.Equal(b, state.TaskRunning, tasks[0].State)
			}
			b.ReportMetric(samples[0].Seconds()*1000, "first-ms")
			reportP95(b, "open", samples)
		})
	}
}

package tools_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func TestAJobIsWaitedOnUntilItPrintsALine(t *testing.T) {
	bed := testbed.New(t)
	// It prints each word once a file of that name is there.
	bed.Write("serve", `printf 'up (a+b\n'; for word in built again; do
		until [ -e $word ]; do sleep 0.05; done; printf '\033[1m%s\033[0m in 3 ms\n' $word; done; sleep 600`)
	told, _ := start(bed, state.ModeAuto,
		call("shell", args{"command": "sh serve", "until": "up (a+b"}),
		call("shell", args{"command": "touch built"}),
		call("job", args{"id": 1, "until": `^built in \d+ ms$`}),
		call("job", args{"id": 1, "until": "built", "wait": 0.1}),
		call("shell", args{"command": "echo no port; exit 3", "until": "listening"}),
		call("shell", args{"command": "echo ready; sleep 600", "background": true}),
		call("job", args{"id": 3, "until": "ready"})).finish()
	assert.Equal(t, "up (a+b\n\nJob 1: running. It has printed: up (a+b", told[0])
	assert.Equal(t, "built in 3 ms\n\nJob 1: running. It has printed: built in 3 ms", told[2])
	assert.Equal(t, `Job 1: running. It has not printed "built".`, told[3])
	assert.Equal(t, "no port\n\nJob 2: exit 3. It has not printed \"listening\".", told[4])
	assert.Contains(t, told[6], "It has printed: ready")
}

func TestLongPassingOutputCostsLittle(t *testing.T) {
	bed := testbed.New(t)
	lines := strings.Repeat("ok   example.org/errors/test_failed_login 0.01s\n", 250)
	log := "start\n" + lines + "WARNING: no database, so 9 tests were left out\n" + lines + "500 passed\n"
	bed.Write("log", log)
	bed.Write("test.sh", "cat log; exit $1")
	bed.Write("report", "head -200 log")
	told, items := start(bed, state.ModeAuto,
		call("shell", args{"command": "sh test.sh 0"}), call("shell", args{"command": "sh test.sh 0", "until": "never"}),
		call("shell", args{"command": "sh test.sh 1"}), call("shell", args{"command": "cat log"}),
		call("shell", args{"command": "sh report"})).finish()

	for i, short := range told[:2] {
		assert.Less(t, len(short), 2400)
		assert.Regexp(t, `(?s)^start\n.*\nWARNING: no database.*\n500 passed\n`, short)
		whole, err := os.ReadFile(regexp.MustCompile(`/\S+\.txt`).FindString(short))
		require.NoError(t, err)
		assert.Equal(t, log, string(whole))
		assert.Equal(t, log, items[i].Text, "the person sees it all")
	}
	assert.Equal(t, log+"\nExit code: 1", told[2])
	assert.Equal(t, log, told[3])
	assert.Equal(t, 200, strings.Count(told[4], "\n"))
}

//go:build unix

// Package lossless_test has a person, an agent and a killer take random turns on one folder, through the real
// binary, and checks after each that none of the person's work is lost.
package lossless_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/store"
)

// stepsABed is how long one folder is used. After that it has lost most of its variety.
const stepsABed = 100

const setup = `
	git init -q; git config user.name a; git config user.email a@b
	git config filter.strip.clean "sed /^output/d"; echo 'book filter=strip' > .gitattributes; echo .env > .gitignore
	mkdir sub many; for name in plain secret script book .env sub/deep; do seq -f 'line %g' 30 > $name; done
	seq -f 'line %g' 30 | sed 's/$/\r/' > crlf; chmod 600 secret; chmod 755 script; for n in $(seq 40); do echo 0 > many/$n; done
	git add -A; git commit -qm first; sed -i '10a output of a run' book`

var (
	names = []string{"plain", "crlf", "secret", "script", "book", "sub/deep", ".env"}
	modes = map[string]os.FileMode{"secret": 0o600, "script": 0o755}
)

// world is a folder with two sessions, one of them in a worktree, and what the test knows must hold there.
type world struct {
	*testbed.Bed
	t      *testing.T
	chance *rand.Rand
	editor *editor
	store  *store.Store
	// here and there are the sessions' ids.
	here, there string
	serial      int
	// owed has the texts that the person saved and did not replace themselves, with a file that they were in.
	owed map[string]string
	// story has the steps so far, for a failure's message.
	story []string
	// counts tells how often each kind of step changed something.
	counts map[string]int
}

// obedientModel makes the call that the prompt's last line spells out.
func obedientModel(request scripted.Request) scripted.Reply {
	prompt, step := request.Prompt()
	tool, arguments, _ := strings.Cut(prompt[strings.LastIndex(prompt, "\n")+1:], " ")
	var args scripted.Args
	_ = json.Unmarshal([]byte(arguments), &args)
	calls := []scripted.Reply{scripted.Use(tool, args), scripted.Say("done")}
	if tool == "write" {
		calls = slices.Insert(calls, 0, scripted.Use("read", scripted.Args{"path": args["path"]}))
	}
	return calls[min(step, len(calls)-1)]
}

func TestNoWorkIsLost(t *testing.T) {
	testbed.Need(t, "git")
	chance, steps := testbed.Seeded(t), testbed.Number(t, "AGENTLS_TEST_STEPS", 60)
	counts := map[string]int{}
	for bed := 0; steps > 0 && !t.Failed(); bed, steps = bed+1, steps-stepsABed {
		t.Run(fmt.Sprint(bed), func(t *testing.T) {
			w := newWorld(t, rand.New(rand.NewPCG(chance.Uint64(), 0)), counts)
			for range min(steps, stepsABed) {
				w.step()
			}
		})
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d times %s changed something", counts[kind], kind)
	}
}

func newWorld(t *testing.T, chance *rand.Rand, counts map[string]int) *world {
	w := &world{Bed: testbed.New(t), t: t, chance: chance, owed: map[string]string{}, counts: counts}
	w.Model(obedientModel)
	w.sh(setup)
	w.sh("echo 'the start of a large file' > large; truncate -s 17M large")
	for _, name := range append([]string{"large"}, names...) {
		w.owed[digest(w.Read(name))] = name
	}
	w.editor = &editor{t: t, buffers: map[string]*buffer{}}
	w.editor.connect(w.Bed)
	w.here = w.editor.NewSession(api.NewParams{}).ID
	w.there = w.editor.NewSession(api.NewParams{Worktree: true}).ID
	var err error
	w.store, err = store.Open(w.Env.DataDir())
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, w.store.Close())
		if t.Failed() {
			t.Log(strings.Join(w.story, "\n"))
		}
	})
	return w
}

func (w *world) sh(script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	output, err := cmd.CombinedOutput()
	require.NoError(w.t, err, "%s", output)
}

func (w *world) step() {
	kinds := w.steps()
	kind := kinds[w.chance.IntN(len(kinds))]
	w.story = append(w.story, "— "+kind.name)
	before := w.look()
	kind.take()
	w.editor.reload()
	w.editor.settle()
	after := w.look()
	if !maps.Equal(before.disk, after.disk) || !maps.Equal(before.unsaved, after.unsaved) {
		w.counts[kind.name]++
	}
	w.checkOwed(after)
	w.checkForm(before, after, kind)
	if kind.keepsMarks {
		w.checkMarks(before, after)
	}
}

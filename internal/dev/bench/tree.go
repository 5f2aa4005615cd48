//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// tree is the program under test: every process in the namespace but the benchmark's
// own. A process may end at any moment, so one that cannot be read is passed over.
type tree struct {
	// rival is the busy loop that contends for the program's core, if one runs.
	rival int
}

func (t *tree) processes() procfs.Procs {
	all, _ := procfs.AllProcs()
	return slices.DeleteFunc(all, func(p procfs.Proc) bool { return p.PID == os.Getpid() || p.PID == t.rival })
}

func (t *tree) threads() (all procfs.Procs) {
	for _, p := range t.processes() {
		threads, _ := procfs.AllThreads(p.PID)
		all = append(all, threads...)
	}
	return all
}

// cpu returns the processor time so far, that of ended processes included.
func (t *tree) cpu() time.Duration {
	const tick = 10 * time.Millisecond
	var reaped unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &reaped)
	total := time.Duration(reaped.Utime.Nano() + reaped.Stime.Nano())
	for _, p := range t.processes() {
		var own unix.Timespec
		_ = unix.ClockGettime(cpuClock(p.PID), &own)
		stat, _ := p.Stat()
		total += time.Duration(own.Nano()) + time.Duration(stat.CUTime+stat.CSTime)*tick
	}
	return total
}

// cpuClock is clock_getcpuclockid, whose clock counts nanoseconds where /proc counts ticks.
func cpuClock(pid int) int32 { return int32(^pid<<3 | 2) }

// mebibytes returns the proportional set size.
func (t *tree) mebibytes() (total float64) {
	for _, p := range t.processes() {
		memory, _ := p.ProcSMapsRollup()
		total += float64(memory.Pss) / (1 << 20)
	}
	return total
}

// runs returns how often each thread has been given a processor.
func (t *tree) runs() map[int]uint64 {
	counts := map[int]uint64{}
	for _, thread := range t.threads() {
		if stat, err := thread.Schedstat(); err == nil {
			counts[thread.PID] = stat.RunTimeslices
		}
	}
	return counts
}

// settle waits until the program uses under a twentieth of a core, or the limit has passed.
func (t *tree) settle(limit time.Duration) {
	const window = 250 * time.Millisecond
	poll(limit, func() bool {
		before := t.cpu()
		time.Sleep(window)
		return t.cpu()-before < window/20
	})
}

// stop ends the program, by force if it takes more than two seconds.
func (t *tree) stop() {
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGKILL, unix.SIGKILL} {
		for _, p := range t.processes() {
			_ = unix.Kill(p.PID, signal)
		}
		poll(2*time.Second, func() bool { return len(t.processes()) == 0 })
	}
}

// contend confines the program to one core, shared with a busy loop, until release is called.
func (t *tree) contend() (release func(), err error) {
	var all, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &all); err != nil {
		return nil, err
	}
	for core := 0; one.Count() == 0; core++ {
		if all.IsSet(core) {
			one.Set(core)
		}
	}
	loop := exec.Command("/bin/sh", "-c", "while :; do :; done")
	loop.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := loop.Start(); err != nil {
		return nil, fmt.Errorf("start the busy loop: %w", err)
	}
	t.confine(&one) // The loop is still one of the tree.
	t.rival = loop.Process.Pid
	return func() {
		_ = errors.Join(loop.Process.Kill(), loop.Process.Release())
		t.rival = 0
		t.confine(&all)
	}, nil
}

func (t *tree) confine(cores *unix.CPUSet) {
	for _, thread := range t.threads() {
		_ = unix.SchedSetaffinity(thread.PID, cores)
	}
}

// poll waits until done is true or the limit has passed.
func poll(limit time.Duration, done func() bool) {
	for deadline := time.Now().Add(limit); !done() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

//go:build linux

// Bench measures agentls beside other agents: its terminal client, or what it makes of a model's slips.
// docs/performance.md gives the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"agentls/internal/dev/bench/report"
)

type options struct {
	programs            []program
	scenarios           []scenario
	agentls, peers      string
	json, chart, replay string
	slips               string
	callLimit           time.Duration
}

func main() {
	log.SetFlags(log.Ltime)
	err := run(parseFlags())
	if err == nil {
		return
	}
	if _, said := errors.AsType[*exec.ExitError](err); !said {
		fmt.Fprintln(os.Stderr, "bench:", err)
	}
	os.Exit(1)
}

func parseFlags() options {
	o := options{programs: programs(), scenarios: scenarios()}
	chooseFlag("programs", &o.programs, func(p program) string { return p.name })
	chooseFlag("scenarios", &o.scenarios, func(s scenario) string { return s.name })
	flag.StringVar(&o.agentls, "agentls", "bin/agentls", "the `binary` to measure")
	flag.StringVar(&o.peers, "peers", ".tools/peers", "the `folder` that make peers installed into")
	flag.StringVar(&o.json, "json", "bin/bench.json", "write all figures to this `file`")
	flag.StringVar(&o.chart, "chart", "", "draw an SVG chart in this `file`")
	flag.StringVar(&o.replay, "from", "", "measure nothing, and report an earlier run's JSON `file`")
	flag.StringVar(&o.slips, "slips", "", "in place of the scenarios, play the slips in this `folder`")
	flag.DurationVar(&o.callLimit, "call-limit", 3*time.Minute, "give up on a turn of read calls after this `time`")
	flag.Parse()
	return o
}

// chooseFlag defines a flag that narrows a list to the names given.
func chooseFlag[T any](flagName string, list *[]T, nameOf func(T) string) {
	var known []string
	for _, item := range *list {
		known = append(known, nameOf(item))
	}
	flag.Func(flagName, "run only these `names`, of "+strings.Join(known, ","), func(value string) error {
		chosen := strings.Split(strings.ToLower(value), ",")
		for _, name := range chosen {
			if !slices.Contains(known, name) {
				return fmt.Errorf("%q is not among the %s", name, flagName)
			}
		}
		*list = slices.DeleteFunc(*list, func(item T) bool { return !slices.Contains(chosen, nameOf(item)) })
		return nil
	})
}

func run(o options) error {
	if o.replay != "" {
		return o.report(report.Load(o.replay))
	}
	if !isolated() {
		return rerunIsolated()
	}
	var agentlsErr, peersErr error
	o.agentls, agentlsErr = filepath.Abs(o.agentls)
	o.peers, peersErr = filepath.Abs(o.peers)
	if err := errors.Join(agentlsErr, peersErr, prepareNamespace()); err != nil {
		return err
	}
	if o.slips != "" {
		return o.measureSlips()
	}
	return o.report(o.measure())
}

// report prints what a run has measured, also if it has failed.
func (o options) report(results report.Run, err error) error {
	fmt.Print(results.Markdown())
	if err != nil || o.chart == "" {
		return err
	}
	return os.WriteFile(o.chart, []byte(results.Chart()), 0o644)
}

func (o options) measure() (report.Run, error) {
	results := report.Run{Started: time.Now(), Machine: machine()}
	// Spare threads, so that the one that times output never queues behind the model or the emulator.
	runtime.GOMAXPROCS(runtime.NumCPU() + 4)
	for _, s := range o.scenarios {
		results.Scenarios = append(results.Scenarios, s.name)
	}
	for _, p := range o.programs {
		result, err := o.try(p)
		if err != nil {
			return results, fmt.Errorf("%s: %w", p.name, err)
		}
		results.Programs = append(results.Programs, result)
		results.Seconds = time.Since(results.Started).Seconds()
		if err := results.Save(o.json); err != nil { // After each, so that an interrupted run leaves what it has.
			return results, err
		}
	}
	return results, nil
}

func machine() string {
	description := fmt.Sprintf("%d cores", runtime.NumCPU())
	if proc, err := procfs.NewDefaultFS(); err == nil {
		if cpus, _ := proc.CPUInfo(); len(cpus) > 0 {
			description += " of " + cpus[0].ModelName
		}
		if load, err := proc.LoadAvg(); err == nil {
			description += fmt.Sprintf(", load %.1f at the start", load.Load1)
		}
	}
	return "Linux, " + description
}

package registry

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session/config"
)

// keyCommandLimit leaves a person the time to unlock a password manager.
const keyCommandLimit = 2 * time.Minute

// commandKey runs a provider's api_key_command. That happens for each turn, so the key may be short-lived.
func (r *Registry) commandKey(ctx context.Context, config config.Config, p provider) (string, error) {
	setting := "providers." + p.name + ".api_key_command"
	output, complaint, err := r.run(ctx, config, p.settings.APIKeyCommand)
	// Password managers print notes after the first line.
	key := cut.FirstLine(output)
	switch key = strings.TrimSpace(key); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		complaint = cut.FirstLine(complaint)
		return "", problem.BadSettings.Errorf("%s failed (%.300s). Try it in a terminal.", setting, strings.TrimSuffix(err.Error()+": "+complaint, ": "))
	case key == "":
		return "", problem.BadSettings.Errorf("%s printed no key. Try it in a terminal.", setting)
	}
	return key, checkKey(key, "What "+setting+" printed")
}

// findProgram starts a relative path at the home folder, so that a workspace cannot put another program in its place.
func findProgram(config config.Config, program string) (string, error) {
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(config.Env.Home(), strings.TrimPrefix(program, "~/"))
	}
	return config.Env.LookPath(program)
}

func (r *Registry) run(ctx context.Context, config config.Config, words []string) (stdout, stderr string, err error) {
	program, err := findProgram(config, words[0])
	if err != nil {
		return "", "", err
	}
	var output, complaint bytes.Buffer
	cmd := exec.Command(program, words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = config.Env.Home(), config.Env, &output, &complaint, time.Second
	process, err := r.runner.Start(cmd)
	if err != nil {
		return "", "", err
	}
	defer process.Stop()
	ctx, cancel := context.WithTimeoutCause(ctx, keyCommandLimit, errors.New("it did not end in time"))
	defer cancel()
	defer context.AfterFunc(ctx, process.Stop)()
	if err = process.Wait(); ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if errors.Is(err, exec.ErrWaitDelay) { // It left a helper behind, with its output open.
		err = nil
	}
	return output.String(), complaint.String(), err
}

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

// commandKey runs a provider's api_key_command. That happens for each turn and each refusal.
func (r *Registry) commandKey(ctx context.Context, config config.Config, p provider) (string, error) {
	setting := "providers." + p.name + ".api_key_command"
	output, complaint, err := r.run(ctx, config, p.settings.APIKeyCommand)
	// Password managers print notes after the first line.
	key := strings.TrimSpace(cut.FirstLine(output))
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		cause := strings.TrimSuffix(err.Error()+": "+cut.FirstLine(complaint), ": ")
		return "", problem.BadSettings.Errorf("%s failed (%.300s). Try it in a terminal.", setting, cause)
	case key == "":
		return "", problem.BadSettings.Errorf("%s printed no key. Try it in a terminal.", setting)
	}
	return key, checkKey(key, "What "+setting+" printed")
}

// findProgram resolves a relative path in the home folder, so that a workspace cannot put another program in its place.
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
	cmd.Dir = config.Env.Home()
	cmd.Env = config.Env
	cmd.Stdout, cmd.Stderr = &output, &complaint
	cmd.WaitDelay = time.Second
	process, err := r.runner.Start(cmd)
	if err != nil {
		return "", "", err
	}
	defer process.Stop()
	ctx, cancel := context.WithTimeoutCause(ctx, keyCommandLimit, errors.New("it did not end in time"))
	defer cancel()
	defer context.AfterFunc(ctx, process.Stop)()
	err = process.Wait()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if errors.Is(err, exec.ErrWaitDelay) { // It left a helper behind, with its output open.
		err = nil
	}
	return output.String(), complaint.String(), err
}

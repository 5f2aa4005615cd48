package llama

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
)

// Spec is a model and the way to serve it.
type Spec struct {
	name, program string
	arguments     []string
	env           environ.Env
}

// Find returns the spec of a GGUF file, whose path starts at dir, or of a Hugging Face
// repository. A window of 0 is left to the server. An error is a problem.Problem.
func Find(name, dir string, env environ.Env, window int64) (spec Spec, err error) {
	spec = Spec{name: name, env: env}
	if spec.arguments, err = source(name, dir, env); err != nil {
		return Spec{}, err
	}
	if window > 0 {
		spec.arguments = append(spec.arguments, "--ctx-size", fmt.Sprint(window))
	}
	if spec.program, err = env.LookPath("llama-server"); err != nil {
		return Spec{}, problem.NoModel.Errorf("A local model needs llama-server on the PATH. " +
			"Install llama.cpp, as with `brew install llama.cpp`, and start agentls again.")
	}
	return spec, nil
}

func source(name, dir string, env environ.Env) ([]string, error) {
	if !strings.EqualFold(filepath.Ext(name), ".gguf") {
		if !isRepository(name) {
			return nil, problem.BadSettings.Errorf("%q is neither a .gguf file nor a Hugging Face repository. "+
				"Write local/PATH.gguf or local/OWNER/NAME[:QUANT].", name)
		}
		return []string{"--hf-repo", name}, nil
	}
	name = env.ExpandHome(name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return nil, problem.BadSettings.Errorf(
			"There is no file %s. Correct the path; an absolute one is written local//PATH.gguf.", name)
	}
	return []string{"--model", filepath.Clean(name)}, nil
}

// isRepository reports whether name is OWNER/NAME, and neither a path nor a flag.
func isRepository(name string) bool {
	owner, repository, _ := strings.Cut(name, "/")
	return owner != "" && repository != "" &&
		!strings.ContainsAny(owner[:1], ".~-") && !strings.ContainsAny(owner+repository, `/\ `)
}

// Package demo sets up the tour of `agentls demo`: a tiny project with a fault, and a scripted model that mends it.
package demo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/dev/scripted"
)

// What the client shows and sends first.
const (
	Banner = "This is a demo with a scripted model: its words are fixed, and it cannot understand yours. " +
		"The tools and approvals are real, in a temporary folder that is deleted when you quit."
	Prompt = "the tests fail, fix them"
)

const (
	priceScript = `# Prints what an order costs, in cents.
total() {
  price=$1
  count=$2
  shipping=499
  echo $((price + count + shipping))
}
`
	testScript = `. ./price.sh
got=$(total 250 4)
if [ "$got" != 1499 ]; then
  echo "FAIL: 4 at 250 cost $got, want 1499"
  exit 1
fi
echo "PASS: 4 at 250 cost 1499"
`
	configFormat = `model = "demo/%s"
[providers.demo]
base_url = %q
`
)

// Demo is a running demo.
type Demo struct {
	// Dir is the project's folder.
	Dir string
	// Env keeps a server away from the user's settings and sessions.
	Env environ.Env

	root  string
	model *scripted.Server
}

// Start starts the model and writes the project.
func Start(env environ.Env) (*Demo, error) {
	model, err := scripted.Start(scripted.Config{Script: tour, Forget: true})
	if err != nil {
		return nil, fmt.Errorf("cannot start the scripted model: %w", err)
	}
	d := &Demo{model: model}
	if err := d.write(); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot write the demo's folder: %w", err)
	}
	isSetting := func(entry string) bool { return strings.HasPrefix(entry, "AGENTLS_") }
	d.Env = slices.DeleteFunc(slices.Clone(env), isSetting)
	for _, variable := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		d.Env = d.Env.With(variable, d.root)
	}
	return d, nil
}

func (d *Demo) write() (err error) {
	if d.root, err = os.MkdirTemp("", "agentls-demo-"); err != nil {
		return err
	}
	d.Dir = filepath.Join(d.root, "shop")
	for name, content := range map[string]string{
		"shop/price.sh":       priceScript,
		"shop/test.sh":        testScript,
		"agentls/config.toml": fmt.Sprintf(configFormat, scripted.Model, d.model.URL),
	} {
		path := filepath.Join(d.root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Close stops the model and deletes the folder.
func (d *Demo) Close() {
	d.model.Close()
	_ = os.RemoveAll(d.root) // What stays is in the system's temporary folder.
}

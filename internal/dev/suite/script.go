package suite

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/dev/scripted"
)

type cued struct {
	Words   string
	Replies []scripted.Reply
}

// scriptIn answers each prompt with the first replies in scripts.json whose words it holds, and then with "Done."
// It leaves the latest request's messages in messages.json.
func scriptIn(dir string) scripted.Script {
	return func(request scripted.Request) scripted.Reply {
		messages, encodeErr := json.Marshal(request.Messages)
		script, readErr := os.ReadFile(filepath.Join(dir, "scripts.json"))
		var scripts []cued
		writeErr := os.WriteFile(filepath.Join(dir, "messages.json"), messages, 0o600)
		err := errors.Join(encodeErr, readErr, json.Unmarshal(script, &scripts), writeErr)
		if err != nil {
			return scripted.Fail(http.StatusBadRequest, err.Error())
		}
		prompt, step := request.Prompt()
		i := slices.IndexFunc(scripts, func(s cued) bool { return strings.Contains(prompt, s.Words) })
		if i >= 0 && step < len(scripts[i].Replies) {
			return scripts[i].Replies[step]
		}
		return scripted.Say("Done.")
	}
}

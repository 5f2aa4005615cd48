package scenarios

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

const ollamaOrigin = "http://127.0.0.1:11434"

// TestOllama runs the real server on its defaults.
func TestOllama(t *testing.T) {
	program := testbed.Need(t, "ollama")
	if !testbed.Offline(t) {
		return
	}
	startOllama(t, program)
	bed := testbed.New(t)
	bed.Setenv("OLLAMA_HOST", ollamaOrigin)
	bed.Configure("effort = 'high'\nproviders.lab.base_url = '" + ollamaOrigin + "/v1'\n" +
		"providers.box.like = 'ollama'")
	read := scripted.Use("read", scripted.Args{"path": "a.txt"})
	read.Reasoning = "Hm."
	bed.Model(scripted.List(read, scripted.Say("Done.")))
	editor := bed.Editor()
	for _, model := range []string{"ollama/tiny", "lab/tiny", "box/tiny"} {
		final := editor.NewSession(api.NewParams{Model: model}).Turn(strings.Repeat("x", 4200))
		assert.Contains(t, transcript(final), "\nassistant: kkkk")
		assert.EqualValues(t, 32_768, final.Session.Usage.ContextWindow)
		assert.Greater(t, final.Session.Usage.InputTokens, int64(4200), "all of the prompt was read")
	}
	withCalls := editor.NewSession(api.NewParams{})
	withCalls.Turn("read a")
	withCalls.Send("/model ollama/tiny")
	assert.Contains(t, transcript(withCalls.Turn("go on")), "\nassistant: kkkk")

	tooLong := editor.NewSession(api.NewParams{Model: "ollama/tiny"}).Turn(strings.Repeat("x ", 17_000))
	assert.Contains(t, tooLong.Items[len(tooLong.Items)-1].Text, "too long for ollama/tiny")

	absent := editor.NewSession(api.NewParams{Model: "ollama/absent"}).Turn("hello")
	assert.Contains(t, transcript(absent), `ollama has no model "absent"`)
}

func startOllama(t *testing.T, program string) {
	home := t.TempDir()
	command := func(arguments ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, arguments...)
		cmd.Env, cmd.Dir = []string{"HOME=" + home, "OLLAMA_NO_CLOUD=1"}, home
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // It then ends its runner.
		return cmd
	}
	server := command("serve")
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has ended it
	require.Eventually(t, func() bool {
		response, err := http.Get(ollamaOrigin)
		return err == nil && response.Body.Close() == nil
	}, testbed.Patience, 100*time.Millisecond, "Ollama did not start")

	for name, content := range tinyModel(t) {
		require.NoError(t, os.WriteFile(filepath.Join(home, name), content, 0o600))
	}
	output, err := command("create", "tiny").CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// tinyModel returns the files of a Llama with one layer, which reads a token to a byte and only ever says "k".
func tinyModel(t *testing.T) map[string][]byte {
	const width, tokens = 32, 258
	type object = map[string]any
	encode := func(value object) []byte {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return text
	}
	vocabulary := object{"<s>": 256, "zz": 257}
	for b, spare := rune(0), rune(256); b < 256; b++ {
		if b <= ' ' || b >= 127 && b <= 160 || b == 173 { // As in GPT-2, these bytes are spelt with other letters.
			vocabulary[string(spare)] = b
			spare++
		} else {
			vocabulary[string(b)] = b
		}
	}

	var weights bytes.Buffer
	index := object{}
	// A tensor is zero but for the rows that lit names.
	add := func(name string, lit func(row int) bool, shape ...int) {
		start, rows := weights.Len(), 1
		if len(shape) == 2 {
			rows = shape[0]
		}
		for i := range rows * width {
			value := float32(0)
			if lit(i / width) {
				value = 1
			}
			require.NoError(t, binary.Write(&weights, binary.LittleEndian, value))
		}
		index[name+".weight"] = object{"dtype": "F32", "shape": shape, "data_offsets": []int{start, weights.Len()}}
	}
	all, none := func(int) bool { return true }, func(int) bool { return false }
	add("model.embed_tokens", all, tokens, width)
	add("lm_head", func(row int) bool { return row == 'k' }, tokens, width)
	for _, norm := range []string{"norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"} {
		add("model."+norm, all, width)
	}
	for part := range strings.FieldsSeq("self_attn.q self_attn.k self_attn.v self_attn.o mlp.gate mlp.up mlp.down") {
		add("model.layers.0."+part+"_proj", none, width, width)
	}
	header := encode(index)
	size := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))

	return map[string][]byte{
		"model.safetensors": bytes.Join([][]byte{size, header, weights.Bytes()}, nil),
		"tokenizer.json":    encode(object{"model": object{"type": "BPE", "vocab": vocabulary, "merges": []string{"z z"}}}),
		"config.json": encode(object{
			"architectures": []string{"LlamaForCausalLM"}, "vocab_size": tokens, "max_position_embeddings": 131_072,
			"hidden_size": width, "intermediate_size": width, "num_hidden_layers": 1, "num_attention_heads": 1,
			"num_key_value_heads": 1, "rms_norm_eps": 1e-5,
		}),
		"Modelfile": []byte("FROM .\nPARAMETER num_predict 4\nPARAMETER num_thread 1\n" +
			`TEMPLATE "{{ range .Tools }}{{ .Function.Name }}{{ end }}{{ range .Messages }}{{ .Content }}{{ end }}"`),
	}
}

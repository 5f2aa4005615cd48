package catalogue

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"charm.land/catwalk/pkg/catwalk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/providers/model"
	"agentls/session/state"
)

var noDownload = []string{"HOME=/nonexistent"}

func offered(c *Catalogue, env []string, vendor string) (ids []string) {
	for _, e := range c.Offered(env, vendor) {
		ids = append(ids, e.ID)
	}
	return ids
}

// module returns a field of a module in go.mod.
func module(t *testing.T, path, field string) string {
	out, err := exec.Command("go", "list", "-m", "-f", "{{"+field+"}}", path).Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(out))
}

func TestTheCatalogueKeepsUpWithOpenAIsSDK(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(module(t, "github.com/openai/openai-go/v3", ".Dir"), "shared/shared.go"))
	require.NoError(t, err)
	constants := regexp.MustCompile(`((?:\t//.*\n)*)\tChatModel\w+ +ChatModel = "(.+)"`).FindAllStringSubmatch(string(source), -1)
	require.Greater(t, len(constants), 50)
	var c Catalogue
	onOffer := offered(&c, noDownload, "openai")
	for _, constant := range constants {
		if comment, id := constant[1], constant[2]; strings.Contains(comment, "Deprecated:") {
			assert.NotContains(t, onOffer, id, "add it to End")
		} else if regexp.MustCompile(`^gpt-[5-9]`).MatchString(id) {
			assert.NotNil(t, c.Find(noDownload, "openai", id).Price, "add %s to changes", id)
		}
	}
}

func TestChangesWereCheckedAfterCatwalksRelease(t *testing.T) {
	assert.GreaterOrEqual(t, checked, module(t, "charm.land/catwalk", `.Time.Format "2006-01-02"`))
}

func TestAModelUnderItsManyNames(t *testing.T) {
	var c Catalogue
	for id, want := range map[string]string{
		"claude-haiku-4-5":                            "claude-haiku-4-5-20251001",
		"gpt-5.5-2026-04-23":                          "gpt-5.5",
		"us.anthropic.claude-haiku-4-5-20251001-v1:0": "claude-haiku-4-5-20251001",
		"global.anthropic.claude-opus-4-6-v1":         "claude-opus-4-6",
		"claude-haiku-4-5@20251001":                   "claude-haiku-4-5-20251001",
		"anthropic/claude-sonnet-5.5":                 "claude-sonnet-5-5",
		"us.openai.gpt-6.2-sol":                       "gpt-6.2-sol",
		"google/gemini-3.8-flash":                     "gemini-3.8-flash",
		"claude-haiku":                                "",
		"gpt-6.2-sol-finetuned":                       "",
		"openai/gpt-oss-120b":                         "",
	} {
		assert.Equal(t, want, c.Find(noDownload, "gateway", id).ID, id)
	}
}

func TestAModelWithAnEndIsPricedButNotOffered(t *testing.T) {
	var c Catalogue
	for vendor, id := range map[string]string{
		"openai": "gpt-5", "anthropic": "claude-opus-4-1-20250805", "gemini": "gemini-2.5-pro",
		"openrouter": "anthropic/claude-sonnet-4.5",
	} {
		assert.NotContains(t, offered(&c, noDownload, vendor), id)
		assert.Regexp(t, `context, \$.* out, retired$`, c.Find(noDownload, vendor, id).Describe())
	}
}

func TestALongRequestCostsMore(t *testing.T) {
	var c Catalogue
	for _, test := range []struct {
		id    string
		input int64
		want  float64
	}{
		{"gpt-6.2-sol", 272_000, 0.162*2 + 0.1*0.1 + 0.01*2.5 + 0.001*10},
		{"gpt-6.2-sol", 300_000, 0.19*4 + 0.1*0.2 + 0.01*5 + 0.001*15},
		{"gpt-5.5", 300_000, 0.2*10 + 0.1*1 + 0.001*45},
		{"gpt-4.1", 300_000, 0.2*2 + 0.1*0.5 + 0.001*8},
		{"claude-sonnet-5-5", 300_000, 0.19*2 + 0.1*0.1 + 0.01*2.5 + 0.001*10},
		{"claude-haiku-5-5", 300_000, 0.19*0.5 + 0.1*0.05 + 0.01*0.625 + 0.001*2.5},
		{"gemini-3.1-pro-preview", 300_000, 0.2*4 + 0.1*0.4 + 0.001*18},
	} {
		usage := state.Usage{InputTokens: test.input, CachedTokens: 100_000, OutputTokens: 1000}
		assert.InDelta(t, test.want, c.Find(noDownload, "", test.id).Cost(model.Reply{Usage: usage, CacheWrites: 10_000}), 1e-9, test)
	}
}

func TestCatwalksPrices(t *testing.T) {
	for _, m := range []catwalk.Model{
		{CostPer1MIn: 5, CostPer1MInCached: 6.25, CostPer1MOutCached: 0.5},
		{CostPer1MIn: 5, CostPer1MInCached: 0.5},
		{CostPer1MIn: 0.5},
	} {
		assert.InDelta(t, 0.5, priceOf(m).Cached, 0)
	}
	assert.Nil(t, priceOf(catwalk.Model{ID: "unpriced"}))
	assert.Nil(t, priceOf(catwalk.Model{CostPer1MIn: 1, CostPer1MOut: -1}))
	assert.Equal(t, &Price{}, priceOf(catwalk.Model{ID: "qwen:free"}))
}

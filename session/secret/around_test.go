package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoCutShowsAPartOfASecret(t *testing.T) {
	const value, token = "Zq8vLm3Xw9Rt5Kp2Yh7N", "ghp_" + "Qw7Zx9Vb2Nm4Lk6Jh8Gf1Ds3Ap5Oi0UyTrEw"
	masker := new(Memory).Masker(nil, nil, []Value{{Name: "DB_PASSWORD", Text: value}})
	for _, secret := range []string{value, token} {
		text := "a = '" + secret + "'\nhere\nb = '" + secret + "'\n"
		here := strings.Index(text, "here")
		for offset := range len(text) {
			before, after, ok := masker.Around(text, min(offset, here), here, max(offset, here))
			require.True(t, ok)
			assert.Contains(t, masker.Mask(text), before+after)
		}
		for i := 1; i < len(secret); i++ {
			edited := "a = '" + secret[:i] + "!" + secret[i:] + "'"
			_, _, inside := masker.Around(text, 0, 5+i, len(text))
			assert.False(t, inside, "%s at %d", secret, i)
			if i >= 12 {
				_, _, asked := masker.Around(edited, 0, 6+i, len(edited))
				assert.False(t, asked, edited)
				_, _, asked = masker.Around(text[:5+i], 0, 5+i, 5+i)
				assert.False(t, asked, text[:5+i])
			}
		}
	}
	for _, code := range []string{"x = hf_model_name", "pip install sk-learn", "the task-scheduler2000X"} {
		before, _, _ := masker.Around(code, 0, len(code), len(code))
		assert.Equal(t, code, before)
	}
}

func TestAKeyIsMaskedFarFromItsHeader(t *testing.T) {
	line := strings.Repeat("MIIEvQ9x", 8) + "\n"
	text := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(line, 400) + "-----END PRIVATE KEY-----\nx"
	before, _, ok := Masker{}.Around(text, len(text)-1000, len(text), len(text))
	require.True(t, ok)
	assert.Contains(t, before, "[secret: private key]")
	assert.NotContains(t, before, "MIIE")
}

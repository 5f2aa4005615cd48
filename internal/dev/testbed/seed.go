package testbed

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Seeded returns a source of chance, and logs the seed with which to get it again.
func Seeded(t testing.TB) *rand.Rand {
	t.Helper()
	seed := Number(t, "AGENTLS_TEST_SEED", int(rand.Int32()))
	t.Logf("AGENTLS_TEST_SEED=%d", seed)
	return rand.New(rand.NewPCG(uint64(seed), 0))
}

// Number returns the value of a variable, or the usual one if it is not set.
func Number(t testing.TB, variable string, usual int) int {
	t.Helper()
	if os.Getenv(variable) == "" {
		return usual
	}
	number, err := strconv.Atoi(os.Getenv(variable))
	require.NoError(t, err, variable)
	return number
}

package cli

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAWaitForAVendorsLimitIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &run{began: time.Now()}
		r.prompt.Budget.Seconds = 60
		r.session.Session.ResumesAt = time.Now().Add(time.Hour).UnixMilli()
		r.skipWait()
		assert.Nil(t, r.silence())

		time.Sleep(time.Hour)
		r.session.Session.ResumesAt = 0
		r.skipWait()
		resumed := time.Now()
		assert.Equal(t, time.Minute+overrun, (<-r.silence()).Sub(resumed))
	})
}

package resets

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFind(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	now := time.Date(2026, 12, 31, 22, 0, 30, 0, berlin)
	for text, want := range map[string]string{
		"You've hit your 5-hour limit · resets 1:30am (UTC)":                   "2027-01-01 02:31:00",
		"You've hit your weekly limit · resets Jan 4, 8am (Asia/Tokyo)":        "2027-01-04 00:01:00",
		"You've hit your weekly limit · resets Jan 4, 8:37am (Europe/Berlin)":  "2027-01-04 08:38:00",
		"resets 6:50am (Asia/Tokyo)":                                           "2026-12-31 22:51:00",
		"resets 10pm (Europe/Berlin)":                                          "2026-12-31 22:01:00",
		"resets 12am (America/Argentina/Buenos_Aires)":                         "2027-01-01 04:01:00",
		"You will regain access on 2027-02-01 at 00:00 UTC.":                   "2027-02-01 01:01:00",
		"purchase more credits or try again at Jan 1st, 2027 1:30 AM.":         "2027-01-01 01:31:00",
		"Try again at 11:33 PM.":                                               "2026-12-31 23:34:00",
		"your limit to reset on April 20, 2027 at 2:00\u202fPM or switch":      "2027-04-20 14:01:00",
		"wait for your limit to reset in 4 hours 23 minutes or switch to auto": "2027-01-01 02:23:30",
		"wait for your limit to reset in under a minute":                       "2026-12-31 22:01:30",
		"Your quota will reset after 2h3m4s.":                                  "2027-01-01 00:03:34",
		"Please try again in 2 days, 1 hour and 5 seconds":                     "2027-01-02 23:00:35",
		"Please try again in 1500ms.":                                          "2026-12-31 22:00:31",
		"Please retry in 34.5s.":                                               "2026-12-31 22:01:04",
		"Try again later.":                                                     "",
		"Try again in 2 months.":                                               "",
		"We will retry 3 times.":                                               "",
		"resets 25:00":                                                         "",
	} {
		got := ""
		if at := Find(text, now); !at.IsZero() {
			got = at.In(berlin).Format(time.DateTime)
		}
		assert.Equal(t, want, got, text)
	}
}

// Package resets finds when a limit ends in the words of an error, for agents and servers that have no field for it.
package resets

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"agentls/internal/base/lazy"
)

const (
	lead = `(?i)\b(?:resets?|try again|retry|regain access) `
	// "try again in 2h0m0s", "reset in 4 hours 23 minutes"
	amount = `(\d+(?:\.\d+)?) ?(ms|d|h|m|s)(?:ay|our|in|inute|ec|econd)?s?`
	span   = lead + `(?:in|after) ((?:` + amount + `,? ?(?:and )?)+)(?:[^a-z]|\b)`
	// "resets Jan 4, 8am (Asia/Tokyo)", "try again at Jan 1st, 2027 1:30 AM", "access on 2027-02-01 at 00:00 UTC"
	day    = `(?:(?P<iso>\d{4}-\d\d-\d\d)|(?P<month>[a-z]{3})[a-z]* (?P<day>\d\d?)[a-z]*(?:, (?P<year>\d{4}))?)`
	clock  = `(?P<hour>\d\d?)(?P<minute>:\d\d)?[ \x{202f}]?(?P<half>[ap]m)?`
	moment = lead + `(?:at |on )?(?:` + day + `,? (?:at )?)?` + clock + ` ?\(?(?P<zone>UTC|\w+/[\w/+-]+)?`
)

var amounts, spans, moments = lazy.Regexp(amount), lazy.Regexp(span), lazy.Regexp(moment)

// Find returns the time that a text names, or zero. A time without a zone is taken to be in that of now.
func Find(text string, now time.Time) time.Time {
	if strings.Contains(text, "reset in under a minute") {
		return now.Add(time.Minute)
	}
	if found := spans().FindStringSubmatch(text); found != nil {
		return now.Add(duration(found[1]))
	}
	pattern := moments()
	for _, found := range pattern.FindAllStringSubmatch(text, -1) {
		if at, ok := place(func(name string) string { return found[pattern.SubexpIndex(name)] }, now); ok {
			return at
		}
	}
	return time.Time{}
}

// duration adds up the amounts in a text.
func duration(text string) (total time.Duration) {
	units := map[string]time.Duration{
		"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
	for _, found := range amounts().FindAllStringSubmatch(strings.ToLower(text), -1) {
		count, _ := strconv.ParseFloat(found[1], 64) // The pattern has matched a number.
		total += time.Duration(count * float64(units[found[2]]))
	}
	return total
}

// place returns the end of the minute that the parts name, since agents leave out the seconds.
func place(part func(name string) string, now time.Time) (time.Time, bool) {
	if part("minute") == "" && part("half") == "" {
		return time.Time{}, false // A bare number, as in "retry 3 times".
	}
	if zone, err := time.LoadLocation(part("zone")); err == nil && part("zone") != "" {
		now = now.In(zone)
	}
	layout, date := time.DateOnly, cmp.Or(part("iso"), now.Format(time.DateOnly))
	if part("month") != "" {
		layout = "Jan 2 2006"
		date = part("month") + " " + part("day") + " " + cmp.Or(part("year"), now.Format("2006"))
	}
	if part("half") == "" {
		layout += " 15:04"
	} else {
		layout += " 3:04pm"
	}
	written := date + " " + part("hour") + cmp.Or(part("minute"), ":00") + strings.ToLower(part("half"))
	at, err := time.ParseInLocation(layout, written, now.Location())
	// What has only just passed is not the same time tomorrow.
	switch passed := now.Sub(at) > 5*time.Minute; {
	case !passed, part("iso") != "", part("year") != "":
	case part("month") != "":
		at = at.AddDate(1, 0, 0)
	default:
		at = at.AddDate(0, 0, 1)
	}
	return at.Add(time.Minute), err == nil
}

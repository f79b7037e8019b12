// Package schedule describes weekly windows of time, such as a shop's closed hours.
package schedule

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// A Window is a time of day on some days of the week, as the wall clock has it. So it keeps
// its hours when the clocks change. One that ends at or before its start runs past midnight,
// and belongs to the day on which it starts.
type Window struct {
	text     string
	days     [7]bool
	from, to time.Duration
}

var (
	timesPattern = regexp.MustCompile(`(\d{1,2})[:.](\d\d)-(\d{1,2})[:.](\d\d)$`)
	dashPattern  = regexp.MustCompile(`\s*[-–—]\s*|\s+to\s+`)
)

// Parse reads a window such as "Mon-Fri 18:00-08:00", "Sat,Sun" or "22:00-06:00".
func Parse(text string) (Window, error) {
	w := Window{text: strings.TrimSpace(text), to: day}
	bad := fmt.Errorf("%q is not a window such as Mon-Fri 18:00-08:00, Sat,Sun or 22:00-06:00", text)
	days := dashPattern.ReplaceAllString(strings.ToLower(w.text), "-")
	if times := timesPattern.FindStringSubmatch(days); times != nil {
		days = strings.TrimSuffix(days, times[0])
		w.from, w.to = clock(times[1], times[2]), clock(times[3], times[4])
	}
	if w.text == "" || w.from >= day || w.to > day {
		return Window{}, bad
	}
	spans := strings.FieldsFunc(days, func(r rune) bool { return r == ',' || r == ';' || r == ' ' })
	if len(spans) == 0 {
		spans = []string{"sun-sat"}
	}
	for _, span := range spans {
		names := strings.SplitN(span, "-", 2)
		first, last := weekday(names[0]), weekday(names[len(names)-1])
		if first < 0 || last < 0 {
			return Window{}, bad
		}
		for d := range (last-first+7)%7 + 1 {
			w.days[(first+d)%7] = true
		}
	}
	return w, nil
}

// clock returns a time of day, or more than a day if the minutes are out of range.
func clock(hours, minutes string) time.Duration {
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	if m > 59 {
		return 2 * day
	}
	return time.Duration(h)*time.Hour + time.Duration(m)*time.Minute
}

// weekday takes at least three letters of a day's name, and returns -1 for none.
func weekday(name string) int {
	for d := range 7 {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(time.Weekday(d).String()), name) {
			return d
		}
	}
	return -1
}

// Contains reports whether the window has a time, in that time's own zone.
func (w Window) Contains(t time.Time) bool {
	at := time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute
	today, yesterday := w.days[t.Weekday()], w.days[(t.Weekday()+6)%7]
	if w.from < w.to {
		return today && w.from <= at && at < w.to
	}
	return (today && at >= w.from) || (yesterday && at < w.to)
}

// MarshalText returns the window as it was written.
func (w Window) MarshalText() ([]byte, error) { return []byte(w.text), nil }

// UnmarshalText is [Parse].
func (w *Window) UnmarshalText(text []byte) (err error) {
	*w, err = Parse(string(text))
	return err
}

// Windows may overlap.
type Windows []Window

// Contains reports whether any of the windows has a time.
func (ws Windows) Contains(t time.Time) bool {
	return slices.ContainsFunc(ws, func(w Window) bool { return w.Contains(t) })
}

// NextChange returns when Contains next gives another answer, or zero if it never does.
func (ws Windows) NextChange(t time.Time) time.Time {
	inside := ws.Contains(t)
	for next := t.Truncate(time.Minute).Add(time.Minute); next.Sub(t) <= 8*day; next = next.Add(time.Minute) {
		if ws.Contains(next) != inside {
			return next
		}
	}
	return time.Time{}
}

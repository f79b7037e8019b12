package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Span is a part of a day: its start and its end, in minutes from midnight.
type Span [2]int

const dayMinutes = 24 * 60

// String gives it as in a window, such as 08:00-19:00.
func (s Span) String() string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", s[0]/60, s[0]%60, s[1]/60, s[1]%60)
}

// A Week has each day's spans in order, from Monday on. None touches the next.
type Week [7][]Span

// DayName returns the short name of a week's day.
func DayName(index int) string { return time.Weekday((index + 1) % 7).String()[:3] }

// Week lays the windows out over a week.
func (ws Windows) Week() Week { return weekOf(ws.Contains) }

func weekOf(has func(time.Time) bool) (week Week) {
	monday := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	for d := range week {
		spans := []Span{}
		for minute := range dayMinutes {
			switch last := len(spans) - 1; {
			case !has(monday.Add(time.Duration(d*dayMinutes+minute) * time.Minute)):
			case last >= 0 && spans[last][1] == minute:
				spans[last][1]++
			default:
				spans = append(spans, Span{minute, minute + 1})
			}
		}
		week[d] = spans
	}
	return week
}

// Outside returns the windows of all other times, such as a shop's closed hours for its opening hours.
func (ws Windows) Outside() (outside Windows) {
	var spans []Span
	days := map[Span][]string{}
	for d, ofDay := range weekOf(func(t time.Time) bool { return !ws.Contains(t) }) {
		for _, span := range ofDay {
			if !slices.Contains(spans, span) {
				spans = append(spans, span)
			}
			days[span] = append(days[span], DayName(d))
		}
	}
	for _, span := range spans {
		window, _ := Parse(strings.Join(days[span], ",") + " " + span.String()) // it is well formed
		outside = append(outside, window)
	}
	return outside
}

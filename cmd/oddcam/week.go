package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/stream/schedule"
	"github.com/oddcam/oddcam/stream/service"
)

// armedWeeks draws when a camera and its zones are armed. It is empty for one with no windows.
func armedWeeks(c service.Camera) string {
	var b strings.Builder
	clock := cmp.Or(c.TimeZone, "this machine's time")
	if len(c.Plan.Armed) > 0 {
		drawWeek(&b, fmt.Sprintf("armed, in %s:", clock), c.Plan.Armed.Week())
	}
	for _, zone := range slices.Sorted(maps.Keys(c.Plan.ArmedZones)) {
		drawWeek(&b, fmt.Sprintf("zone %q is armed, in %s:", zone, clock), c.Plan.ArmedZones[zone].Week())
	}
	return b.String()
}

// drawWeek gives each day a line, with a mark for each hour: # if all of it is in the week, and + if a part is.
func drawWeek(b *strings.Builder, title string, week schedule.Week) {
	fmt.Fprintf(b, "  %s\n        0     6     12    18\n", title)
	for day, spans := range week {
		marks, times := []byte(strings.Repeat(".", 24)), make([]string, len(spans))
		for i, span := range spans {
			times[i] = span.String()
			for hour := span[0] / 60; hour*60 < span[1]; hour++ {
				marks[hour] = '+'
				if span[0] <= hour*60 && (hour+1)*60 <= span[1] {
					marks[hour] = '#'
				}
			}
		}
		fmt.Fprintf(b, "    %s %s  %s\n", schedule.DayName(day), marks, cmp.Or(strings.Join(times, ", "), "not armed"))
	}
}

package capture

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// timePattern matches a date and a time of day, from the year down to the minute or
// second, with or without separators. A Z after it stands for UTC.
var timePattern = regexp.MustCompile(
	`(?:^|\D)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_. Tt]{0,3}| at )(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?(Z\b|Z_)?`)

// StartTime returns the time in the clip's name, such as door_20201118_140000 or
// 2020-11-18 14.00.00, read in a time zone. It is zero if the name has none.
func (c Clip) StartTime(zone *time.Location) time.Time {
	for _, parts := range timePattern.FindAllStringSubmatch(c.Name, -1) {
		if parts[6] == "" {
			parts[6] = "00"
		}
		in := zone
		if parts[7] != "" {
			in = time.UTC
		}
		if t, err := time.ParseInLocation("20060102150405", strings.Join(parts[1:7], ""), in); err == nil {
			return t.In(zone)
		}
	}
	return time.Time{}
}

// ParseTime reads a time in RFC 3339, or a date and time of day in a time zone.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	layouts := []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, "20060102_150405"}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2020-11-18T14:00:00, with or without an offset", text)
}

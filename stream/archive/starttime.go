package archive

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A time before firstYear is that of a machine with no clock.
const firstYear = 1980

var (
	// timePattern matches a date and a time of day, from the year down to the minute or
	// second, with or without separators. A Z after it stands for UTC. An offset from that may be +0100 or +01:00, and
	// after a T also -0100.
	timePattern = regexp.MustCompile(
		`(?:^|\D)((?:19|20)\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?:[-_. Tt/]{0,3}| at )` +
			`(\d\d)[-_.:h/]?(\d\d)(?:[-_.:m/]?(\d\d))?(?: ?([AP]M)\b)?(Z\b|Z_|[-+](?:0\d|1[0-4]):?(?:00|30|45)(?:\b|_))?`)
	// unixPattern matches the seconds or milliseconds since 1970, from 2011 to 2036.
	unixPattern = regexp.MustCompile(`(?:^|\D)((?:1[3-9]|20)\d{8})(?:\d{3})?(?:\D|$)`)
	// unixMillisPattern and fractionPattern match the parts of a second in those, and after a time of day.
	unixMillisPattern = regexp.MustCompile(`(?:^|\D)(?:1[3-9]|20)\d{8}(\d{3})(?:\D|$)`)
	fractionPattern   = regexp.MustCompile(`^[.,]?(\d{3}|\d{6})(?:\D|$)`)
	// timeFolder matches a folder that is named for a year, month, day or hour, or has a date in
	// its name. Three digits are a channel.
	timeFolder = regexp.MustCompile(`^(?:\d\d[-_. Th]?)+$|(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d`)
	// wordPattern matches a part of a name that starts with a letter.
	wordPattern = regexp.MustCompile(`(?:^|[/_-])\pL[\pL\d ]*`)
	// repeatedHour matches an hour's folder before a name that starts with an hour.
	repeatedHour = regexp.MustCompile(`/(\d\d)[/_-](\d\d)([-_.:h]?\d\d[-_.:m]?\d\d)`)
)

// StartTime returns the time in the clip's name, such as door_20201118_140000 or
// 2020-11-18 14.00.00, read in a time zone. The folders above it may hold a part of that, as
// in 2020-11-18/14/door/00.00.mp4. A folder of [Stills] starts with the first of them.
// It is zero if there is none.
func (c Clip) StartTime(zone *time.Location) time.Time { return c.StartAfter(time.Time{}, zone) }

// StartAfter is [Clip.StartTime] for a clip that follows one which ended at some time.
func (c Clip) StartAfter(end time.Time, zone *time.Location) time.Time {
	const mostOverlap = time.Minute
	if !c.Start.IsZero() {
		return c.Start.In(zone)
	} else if first := c.Stills(zone).Start; !first.IsZero() {
		return first
	}
	return c.settle(c.namedTime(zone), end.Add(-mostOverlap))
}

// readings returns both of a time in the hour that comes twice as the clocks go back, or else that time twice.
func readings(t time.Time) (first, second time.Time) {
	for _, other := range []time.Time{t.Add(-time.Hour), t.Add(time.Hour)} {
		if other.Hour() == t.Hour() && other.Before(t) {
			return other, t
		} else if other.Hour() == t.Hour() {
			return t, other
		}
	}
	return t, t
}

// settle chooses between the readings of the time in a name. When the file last changed decides, if that
// bears one out. Otherwise it is the first that does not come before some earliest time.
func (c Clip) settle(t, earliest time.Time) time.Time {
	first, second := readings(t)
	isAbsolute := func() bool { return c.namedTime(time.UTC).Equal(c.namedTime(time.FixedZone("", 3600))) }
	switch {
	case first.Equal(second) || isAbsolute():
		return t
	case c.WasSavedAfter(first):
		return first
	case c.WasSavedAfter(second) || first.Before(earliest):
		return second
	}
	return first
}

// WasSavedAfter reports whether the file last changed about when it would have ended, had it some start.
func (c Clip) WasSavedAfter(start time.Time) bool {
	const savedWithin = 5 * time.Minute
	info, err := os.Stat(c.Path)
	return err == nil && info.ModTime().Sub(start.Add(c.Length)).Abs() <= savedWithin
}

// fractionIn returns the part of a second that follows the time in a name, which namedTime leaves out.
func fractionIn(name string) time.Duration {
	digits := unixMillisPattern.FindStringSubmatch(name)
	if at := timePattern.FindStringIndex(name); at != nil && digits == nil {
		digits = fractionPattern.FindStringSubmatch(name[at[1]:])
	}
	if digits == nil {
		return 0
	}
	fraction, _ := time.ParseDuration("0." + digits[1] + "s")
	return fraction
}

func (c Clip) namedTime(zone *time.Location) time.Time {
	if r, ok := c.read(); ok {
		return r.start(c, zone)
	}
	name := filepath.Base(c.Name)
	if t := firstTime(name, zone, false); !t.IsZero() {
		return t
	}
	if unix := unixPattern.FindStringSubmatch(name); unix != nil {
		seconds, _ := strconv.ParseInt(unix[1], 10, 64)
		return time.Unix(seconds, 0).In(zone)
	}
	path, _ := filepath.Abs(filepath.Join(filepath.Dir(c.Path), name))
	// The time must end in the clip's own name, or all of a folder's clips would share it.
	if !strings.ContainsAny(wordPattern.ReplaceAllString(name, ""), "0123456789") {
		return time.Time{}
	}
	folders := slices.DeleteFunc(strings.Split(filepath.Dir(path), "/"), func(folder string) bool {
		return !timeFolder.MatchString(folder)
	})
	path = wordPattern.ReplaceAllString(strings.Join(append(folders, name), "/"), "")
	if hours := repeatedHour.FindStringSubmatch(path); hours != nil && hours[1] == hours[2] {
		path = strings.Replace(path, hours[0], "/"+hours[2]+hours[3], 1)
	}
	// The nearest folders come first, since one further up may have a time of its own.
	for i := strings.LastIndex(path, "/"); i >= 0; i = strings.LastIndex(path[:i], "/") {
		if t := firstTime(path[i:], zone, true); !t.IsZero() {
			return t
		}
	}
	return firstTime(path, zone, true)
}

// firstTime returns the first time in a text or, for a path, one that ends in its last part.
func firstTime(text string, zone *time.Location, isPath bool) time.Time {
	for _, at := range timePattern.FindAllStringIndex(text, -1) {
		if isPath && strings.Contains(text[at[1]:], "/") {
			continue
		}
		parts := timePattern.FindStringSubmatch(text[at[0]:])
		in := cmp.Or(zoneOf(parts[8], strings.ContainsAny(parts[0][1:], "Tt") && parts[6] != ""), zone)
		layout := "20060102150405"
		if parts[7] != "" {
			layout = "20060102030405PM"
		}
		t, err := time.ParseInLocation(layout, strings.Join(parts[1:6], "")+cmp.Or(parts[6], "00")+parts[7], in)
		if err == nil && t.Year() >= firstYear {
			return t.In(zone)
		}
	}
	return time.Time{}
}

// zoneOf returns the zone that follows a time, or nil. A hyphen and four digits are more often a count
// or an end, unless the time is written as ISO 8601 has it.
func zoneOf(suffix string, isISO bool) *time.Location {
	if strings.HasPrefix(suffix, "Z") {
		return time.UTC
	}
	t, err := time.Parse("-0700", strings.NewReplacer(":", "", "_", "").Replace(suffix))
	if err != nil || (suffix[0] == '-' && !isISO) {
		return nil
	}
	_, offset := t.Zone()
	return time.FixedZone("", offset)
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

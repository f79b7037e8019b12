package alert

import (
	"cmp"
	"os"
	"strings"
	"time"
)

// LocalZone returns the name of this machine's time zone, such as Europe/Berlin, or "" if it has none.
func LocalZone() string {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name, _ = os.Readlink("/etc/localtime")
	} else if name == "" {
		return "UTC"
	}
	if _, inDatabase, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = inDatabase
	}
	name = strings.TrimPrefix(name, ":")
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}

// inZone returns a time in a camera's zone. One that has none, or an unknown one, is in the local zone.
func inZone(t time.Time, name string) time.Time {
	if zone, err := time.LoadLocation(name); name != "" && err == nil {
		return t.In(zone)
	}
	return t.Local()
}

// Start returns when the anomaly started, by the camera's clock.
func (a Anomaly) Start() time.Time { return inZone(a.StartedAt, a.TimeZone) }

// ZoneName names the zone of [Anomaly.Start].
func (a Anomaly) ZoneName() string { return cmp.Or(a.TimeZone, LocalZone(), a.Start().Format("MST")) }

// FileName returns a name for its files: the camera, and the start by its clock.
func (a Anomaly) FileName() string { return a.Camera + "_" + a.Start().Format("20060102T150405Z0700") }

// clock gives a time by a camera's clock, and names the zone if that is not the reader's.
func clock(t time.Time, zone string) string {
	if there := inZone(t, zone); there.Format("-0700") != t.Local().Format("-0700") {
		return there.Format(time.TimeOnly + " MST")
	}
	return t.Local().Format(time.TimeOnly)
}

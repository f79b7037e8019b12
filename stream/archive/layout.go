package archive

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A layout is one recorder's way of naming its files, where that would mislead a reader who went by the words.
type layout struct {
	recorder string
	// pattern matches the end of a path. Its groups are named camera, date and clock. With no camera, the
	// nearest folder that is not a time names it. With no clock, the file was last changed at its end.
	pattern *regexp.Regexp
	// isUTC says that its times are, and namesEnd that they are those of each file's end.
	isUTC, namesEnd bool
}

func ending(pattern string) *regexp.Regexp {
	parts := strings.NewReplacer("CAMERA", `(?P<camera>[^/]+)`, "DATE", `(?P<date>\d{4}-\d\d-\d\d)`)
	return regexp.MustCompile("/" + parts.Replace(pattern) + `\.\w+$`)
}

var layouts = []layout{
	{recorder: "Frigate", pattern: ending(`DATE/(?P<clock>\d\d)/CAMERA/(?P<clock>\d\d\.\d\d)`), isUTC: true},
	{recorder: "ZoneMinder", pattern: ending(`CAMERA/DATE/\d+/\d+-video`), namesEnd: true},
	{recorder: "ZoneMinder", pattern: ending(`CAMERA/(?P<date>\d\d/\d\d/\d\d)/(?P<clock>\d\d/\d\d/\d\d)/\d+-video`)},
	{recorder: "Dahua", pattern: ending(`DATE/CAMERA/dav/(?:\d+/)*(?P<clock>\d\d\.\d\d\.\d\d)-[^/]*`)},
	{recorder: "Motion", pattern: ending(`(?:(?P<camera>\d{1,5})-)?\d{1,5}-(?P<date>20\d{6})(?P<clock>\d{6})`)},
	{
		recorder: "unifi-protect-backup", namesEnd: true,
		pattern: ending(`CAMERA/\d{4}-\d\d-\d\d/DATE` + `T(?P<clock>\d\d-\d\d-\d\d) \pL[^/]*`),
	},
}

var notDigit = regexp.MustCompile(`\D`)

// A reading is what a layout makes of one path.
type reading struct {
	layout
	camera, date, clock string
}

func (c Clip) read() (r reading, ok bool) {
	if !IsVideoName(c.Path) {
		return r, false
	}
	path, _ := filepath.Abs(c.Path)
	for _, l := range layouts {
		groups := l.pattern.FindStringSubmatch(path)
		if groups == nil {
			continue
		}
		named := map[string]string{}
		for i, name := range l.pattern.SubexpNames() {
			named[name] += groups[i]
		}
		digits := func(name string) string { return notDigit.ReplaceAllString(named[name], "") }
		return reading{l, named["camera"], digits("date"), digits("clock")}, true
	}
	return r, false
}

// Recorder names the one whose layout the clip's path has, or is empty.
func (c Clip) Recorder() string {
	r, _ := c.read()
	return r.recorder
}

// NeedsLength reports whether [Clip.StartTime] does, since the recorder says only when the clip ended.
func (c Clip) NeedsLength() bool {
	r, _ := c.read()
	return r.namesEnd
}

// start returns the zero time if the reading is none.
func (r reading) start(c Clip, zone *time.Location) time.Time {
	in, date := zone, strings.TrimPrefix("20"+r.date, strings.Repeat("20", len(r.date)/8))
	if r.isUTC {
		in = time.UTC
	}
	t, err := time.ParseInLocation("20060102150405", date+(r.clock + "000000")[:6], in)
	if err != nil {
		return time.Time{}
	}
	if r.clock == "" {
		// A copy that has not kept its times says nothing.
		info, err := os.Stat(c.Path)
		if err != nil || info.ModTime().Before(t) || info.ModTime().Sub(t) > 26*time.Hour {
			return time.Time{}
		}
		t = info.ModTime()
	}
	if r.namesEnd {
		t = t.Add(-c.Length).Round(time.Second)
	}
	return t.In(zone)
}

package archive

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	// isPerDevice says that every device names its cameras alike, so that only the folders above tell them apart.
	isPerDevice bool
}

func ending(pattern string) *regexp.Regexp {
	parts := strings.NewReplacer("CAMERA", `(?P<camera>[^/]+)`, "DATE", `(?P<date>\d{4}-\d\d-\d\d)`,
		"EVENT", `(?:\d+-video|incomplete|\d+-capture)(?:\.\w+)?`)
	return regexp.MustCompile("/" + parts.Replace(pattern) + `\.\w+$`)
}

var layouts = []layout{
	{recorder: "Frigate", pattern: ending(`DATE/(?P<clock>\d\d)/CAMERA/(?P<clock>\d\d\.\d\d)`), isUTC: true},
	{recorder: "ZoneMinder", pattern: ending(`CAMERA/DATE/\d+/EVENT`), namesEnd: true},
	{recorder: "ZoneMinder", pattern: ending(`CAMERA/(?P<date>\d\d/\d\d/\d\d)/(?P<clock>\d\d/\d\d/\d\d)/EVENT`)},
	{recorder: "Dahua", pattern: ending(`DATE/CAMERA/dav/(?:\d+/)*(?P<clock>\d\d\.\d\d\.\d\d)-[^/]*`), isPerDevice: true},
	{
		recorder: "Motion",
		pattern:  ending(`(?:(?P<camera>(?:\pL\w*_)?\d{1,5})-)?\d{1,5}-(?P<date>(?:19|20)\d{6})(?P<clock>\d{6})`),
	},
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
	// file is the one that was read, and root is what comes before the layout in its path.
	file, root string
}

func (c Clip) read() (r reading, ok bool) {
	path, _ := filepath.Abs(c.Path)
	if !IsVideoName(path) && !IsImageName(path) { // an event may be a folder, which ends with its last frame
		frames, _ := ListImages(path)
		path = slices.Max(append(frames, ""))
	}
	if !IsVideoName(path) && !isCapture(path) {
		return r, false
	}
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
		return reading{l, named["camera"], digits("date"), digits("clock"), path, strings.TrimSuffix(path, groups[0])}, true
	}
	return r, false
}

// Recorder names the one whose layout the clip's path has, or is empty.
func (c Clip) Recorder() string {
	r, _ := c.read()
	return r.recorder
}

// NeedsLength reports whether [Clip.StartTime] does: the recorder says only when the clip ended, or its name
// is of an hour that came twice.
func (c Clip) NeedsLength(zone *time.Location) bool {
	r, _ := c.read()
	first, second := readings(c.namedTime(zone))
	return r.namesEnd || !first.Equal(second)
}

// start returns the zero time if the reading is none.
func (r reading) start(c Clip, zone *time.Location) time.Time {
	in, date := zone, "20"[:len("20060102")-len(r.date)]+r.date
	if r.isUTC {
		in = time.UTC
	}
	t, err := time.ParseInLocation("20060102150405", date+(r.clock + "000000")[:6], in)
	if err != nil || t.Year() < firstYear {
		return time.Time{}
	}
	if r.clock == "" {
		// A copy that has not kept its times says nothing.
		info, err := os.Stat(r.file)
		if err != nil || info.ModTime().Before(t) || info.ModTime().Sub(t) > 26*time.Hour {
			return time.Time{}
		}
		t = info.ModTime()
	}
	if r.namesEnd && c.Length > 0 {
		t = t.Add(-c.Length).Round(time.Second)
	}
	return t.In(zone)
}

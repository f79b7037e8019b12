package archive

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Camera is the clips whose paths say that they are of one view.
type Camera struct {
	Name string
	// Clips are in order of time, and each has its Start if its path gives one.
	Clips []Clip
	// First and Last are the earliest and the latest of those, or zero.
	First, Last time.Time
	// Doubt, if not empty, says why the clips may be of several cameras after all.
	Doubt string

	// names are the parts of its first clip's path that may name it, from the root down.
	names []string
}

var (
	// timeInName matches where a name's date, time or serial number begins.
	timeInName = regexp.MustCompile(`(?:^|[^\pL\d])(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d|(?:19|20)\d{6}|\d{10}`)
	// clockInName does so where the folders have the date.
	clockInName = regexp.MustCompile(`(?:^|[^\pL\d])(?:\d{4}|\d\d[-_.:h]\d\d)|\d{6}`)
	// wordAfterTime matches a camera's name that comes last.
	wordAfterTime = regexp.MustCompile(`\d[-_ ]+(\pL{3}[\pL\d]*|ch\d+)`)
	// onlyTime matches a folder that is named for a year, month, day or hour. Three digits are a channel.
	onlyTime = regexp.MustCompile(`^(?:\d\d[-_. T]?)+$`)
	// counted matches a name whose number counts files.
	counted = regexp.MustCompile(`(?i)^(.*?(?:event|clip|rec|record|recording|video|file|part|seg|segment))[-_ ]?\d+$`)
)

// names returns the parts of a clip's path that may name its camera, from the root down.
func (c Clip) names(isDated bool) []string {
	folder, _ := filepath.Abs(filepath.Dir(c.Path))
	names := slices.DeleteFunc(strings.Split("camera"+folder, "/"), func(name string) bool {
		return name == "" || onlyTime.MatchString(name)
	})
	if r, ok := c.read(); ok {
		if r.camera != "" {
			return append(strings.Split(r.root, "/"), r.camera)
		}
		return names
	}
	name := strings.Replace(filepath.Base(c.Name), "_DST", "_", 1) // which Reolink's names have in summer
	at := timeInName.FindStringIndex(name)
	if at == nil {
		at = clockInName.FindStringIndex(name)
	}
	switch {
	case !isDated:
	case at == nil && IsFolder(c.Path) && !onlyTime.MatchString(name):
		return append(names, name)
	case at == nil:
	case strings.Trim(name[:at[0]], "-_. ") != "":
		return append(names, counted.ReplaceAllString(strings.Trim(name[:at[0]], "-_. "), "$1"))
	case wordAfterTime.MatchString(name):
		return append(names, wordAfterTime.FindStringSubmatch(name)[1])
	}
	return names
}

// Cameras tells some clips' cameras apart by their paths. Clips with one name in different folders are of one
// camera, unless their times are mixed. Those with no times are of one for each folder.
func Cameras(clips []Clip, zone *time.Location) (cameras []*Camera) {
	byPath := map[string]*Camera{}
	var groups []*Camera
	for _, clip := range clips {
		clip.Start = clip.StartTime(zone)
		isDated := !clip.Start.IsZero()
		names := clip.names(isDated)
		key := fmt.Sprint(isDated || clip.Recorder() != "", names)
		if byPath[key] == nil {
			byPath[key] = &Camera{Name: names[len(names)-1], names: names}
			groups = append(groups, byPath[key])
		}
		byPath[key].Clips = append(byPath[key].Clips, clip)
	}
	for _, group := range groups {
		group.sort()
		group.settle(zone)
		if same := slices.IndexFunc(cameras, group.follows); same < 0 {
			cameras = append(cameras, group)
		} else {
			cameras[same].Clips = append(cameras[same].Clips, group.Clips...)
			cameras[same].sort()
		}
	}
	tellApart(cameras)
	return cameras
}

func (c *Camera) sort() {
	slices.SortStableFunc(c.Clips, func(a, b Clip) int { return a.Start.Compare(b.Start) })
	c.First, c.Last, c.Doubt = time.Time{}, c.Clips[len(c.Clips)-1].Start, ""
	for i, b := range c.Clips {
		if c.First.IsZero() {
			c.First = b.Start
		} else if a := c.Clips[i-1]; a.Start.Equal(b.Start) {
			c.Doubt = cmp.Or(c.Doubt, fmt.Sprintf("%s and %s start at the same time, and their paths name no two cameras",
				a.Path, b.Path))
		}
	}
}

// settle moves a clip to the second of an hour that came twice, if the one before it leaves no room in the first.
func (c *Camera) settle(zone *time.Location) {
	for i := 1; i < len(c.Clips); i++ {
		before, clip := c.Clips[i-1], &c.Clips[i]
		if first, second := readings(clip.Start); !first.Equal(second) {
			clip.Start = time.Time{}
			clip.Start = clip.StartAfter(before.Start.Add(before.Length), zone)
		}
	}
	c.sort()
}

// follows reports whether two groups have one name, and one is over before the other begins.
func (c *Camera) follows(other *Camera) bool {
	r, _ := c.Clips[0].read()
	areDated := !c.First.IsZero() && !other.First.IsZero()
	return areDated && !r.isPerDevice && strings.EqualFold(c.Name, other.Name) &&
		(c.First.After(other.Last) || other.First.After(c.Last))
}

// tellApart gives cameras that share a name the last part of their paths in which they differ.
func tellApart(cameras []*Camera) {
	sharing := map[string][]*Camera{}
	for _, c := range cameras {
		sharing[c.Name] = append(sharing[c.Name], c)
	}
	for _, group := range sharing {
		for i, c := range group {
			other := group[(i+1)%len(group)].names
			own := slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return slices.Contains(other, name) })
			if len(own) > 0 {
				c.Name = own[len(own)-1]
			}
		}
	}
}

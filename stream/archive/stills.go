package archive

import (
	"regexp"
	"slices"
	"time"
)

// Stills are the pictures of a folder that have times in their names. They are one recording.
type Stills struct {
	// Paths are in order of time, and Times count from Start, which is that of the first.
	// All are empty unless most of the folder's pictures have a time.
	Paths []string
	Times []time.Duration
	Start time.Time
	// Untimed holds the pictures with no time, in a folder where others have one.
	Untimed []string
}

// A still is one picture, and when it was taken.
type still struct {
	path string
	time time.Time
}

// Stills reads the times in the names of a clip's pictures, in a time zone. It finds none in a
// video, or in a folder of numbered frames.
func (c Clip) Stills(zone *time.Location) Stills {
	if !IsFolder(c.Path) {
		return Stills{}
	}
	paths, _ := ListImages(c.Path) // decoding reports a folder that cannot be read
	timed, untimed := readTimes(paths, zone)
	if len(timed) == 0 || areNumbered(paths, timed) {
		return Stills{}
	}
	s := Stills{Untimed: untimed}
	if len(timed) <= len(untimed) {
		return s
	}
	slices.SortStableFunc(timed, func(a, b still) int { return a.time.Compare(b.time) })
	spreadTies(timed)
	s.Start = timed[0].time
	for _, picture := range timed {
		s.Paths = append(s.Paths, picture.path)
		s.Times = append(s.Times, picture.time.Sub(s.Start))
	}
	return s
}

// Period returns the median time between the stills, or zero if there are not two.
func (s Stills) Period() time.Duration {
	if len(s.Times) < 2 {
		return 0
	}
	gaps := make([]time.Duration, len(s.Times)-1)
	for i := range gaps {
		gaps[i] = s.Times[i+1] - s.Times[i]
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

func readTimes(paths []string, zone *time.Location) (timed []still, untimed []string) {
	var previous time.Time
	for _, path := range paths {
		file := videoClip(path)
		t := file.namedTime(zone)
		if t.IsZero() {
			untimed = append(untimed, path)
			continue
		}
		previous = file.settle(t.Add(fractionIn(file.Name)), previous)
		timed = append(timed, still{path, previous})
	}
	return timed, untimed
}

// lowCounter matches a name that ends in a padded number under 60, such as 0042.
var lowCounter = regexp.MustCompile(`(?:^|\D)00+[0-5]\d\D*$`)

// areNumbered reports whether what reads as times only numbers a video's frames: a count
// after a date, or after the time at which the video began.
func areNumbered(paths []string, timed []still) bool {
	last := timed[len(timed)-1]
	if len(timed) > 1 && last.time.Equal(timed[0].time) {
		return true
	}
	if len(paths) < 2 || isCapture(last.path) || namedNumbers(paths) == nil {
		return false
	}
	return len(timed) < len(paths) || lowCounter.MatchString(videoClip(last.path).Name)
}

// spreadTies shares a second among the stills that name the same time, so that none is skipped for that.
func spreadTies(sorted []still) {
	for len(sorted) > 0 {
		tied := 1
		for tied < len(sorted) && sorted[tied].time.Equal(sorted[0].time) {
			tied++
		}
		room := time.Second
		if tied < len(sorted) {
			room = min(room, sorted[tied].time.Sub(sorted[0].time))
		}
		for i := range tied {
			sorted[i].time = sorted[i].time.Add(room * time.Duration(i) / time.Duration(tied))
		}
		sorted = sorted[tied:]
	}
}

package pipeline

import (
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// Names give whole seconds, so a gap up to roundingGap between two clips is none.
	roundingGap = 2 * time.Second
	// Recorders' files overlap or fall short by some seconds. Clips that are further
	// apart than longestJoin do not follow on.
	longestJoin = time.Minute
)

// A timeline joins clips into one recording, and gives each frame its time of day.
type timeline struct {
	zone *time.Location
	// named takes the clock from the clips' names, where they have a time.
	named bool
	// dated says that the clock is the recording's own, not the time of the replay.
	dated bool
	// fillsLulls has a clip follow on from one that ended up to longestLull before, and inLull says that
	// the present one does so.
	fillsLulls, inLull bool
	// stills says that the present clip is a folder of them.
	stills bool

	// frames, offset and start are where the present clip begins.
	frames int
	offset time.Duration
	start  time.Time

	// count, length and clock are of the present clip so far. The clock never runs back within one.
	count  int
	length time.Duration
	clock  time.Time
}

func newTimeline(start time.Time, zone *time.Location) *timeline {
	if start.IsZero() {
		return &timeline{zone: zone, named: true, start: time.Now()}
	}
	return &timeline{zone: zone, dated: true, start: start}
}

// begin moves on to a clip, and reports whether it follows on from the last.
func (t *timeline) begin(clip archive.Clip) (follows bool) {
	t.advance()
	var end time.Time
	if t.dated {
		end = t.start
	}
	named := clip.StartAfter(end, t.zone)
	if !t.named || named.IsZero() {
		return true
	}
	named = named.Add(clip.From)
	gap := named.Sub(t.start)
	t.inLull = t.fillsLulls && t.dated && gap > roundingGap && gap <= longestLull
	follows = t.inLull || (t.dated && gap.Abs() <= longestJoin)
	t.start, t.dated = named, true
	if !follows {
		t.clock = named
	} else if gap > roundingGap {
		t.offset += gap
	}
	return follows
}

// beginStills is begin for a folder of stills, given the time of its first. A gap of any
// length is usual between stills, so it follows on from any that came before that time.
func (t *timeline) beginStills(first time.Time) (follows bool) {
	wereStills := t.stills
	t.advance()
	t.stills = true
	if !t.named {
		return true
	}
	follows = wereStills && first.After(t.clock)
	if follows {
		t.offset += first.Sub(t.start)
	}
	t.start, t.clock = first, first
	t.dated = true
	return follows
}

// advance moves to the end of the present clip.
func (t *timeline) advance() {
	t.frames += t.count
	t.offset += t.length
	t.start = t.start.Add(t.length)
	t.count, t.length = 0, 0
	t.stills, t.inLull = false, false
}

// place moves a frame's Time from its clip to the whole recording, and returns
// when it was seen.
func (t *timeline) place(f *capture.Frame) time.Time {
	t.count, t.length = f.Number, f.Time+f.Period
	if at := t.start.Add(f.Time); at.After(t.clock) {
		t.clock = at
	}
	f.Time += t.offset
	return t.clock
}

package scene

import (
	"math"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
)

const (
	// usualCredit is what an atom needs to be usual. An occasion earns that at once,
	// or half of it if the look was part of an event.
	usualCredit = 2
	// settledAfter is how long an unusual look is reported. For as long as it then
	// stays, it is part of the scene.
	settledAfter = 10 * time.Minute
)

// An atom is one look that a region has had, and its history. Times are the view's
// age. Its field names are stored.
type atom struct {
	Pixels []uint8
	// Credit is from the occasions that are over.
	Credit int
	// Nearest is how long it has been the best match, in all.
	Nearest time.Duration
	// First and Last bound its latest occasion. That is Open until the look has
	// been absent for a while, and Flagged if it was part of an event.
	First, Last   time.Duration
	Open, Flagged bool
}

// see notes that the region looks like the atom.
func (a *atom) see(now time.Duration) {
	if !a.Open {
		a.First = now
		a.Open = true
		a.Flagged = false
	}
	a.Last = now
}

// expire ends the atom's occasion if that is over.
func (a *atom) expire(now time.Duration) {
	if !a.Open || now-a.Last < cue.OccasionGap {
		return
	}
	a.Open = false
	if a.Flagged {
		a.Credit++
	} else {
		a.Credit += usualCredit
	}
}

// explains reports whether the atom may be used to code a look.
func (a *atom) explains() bool {
	return a.Credit >= usualCredit || (a.Open && a.Last-a.First >= settledAfter)
}

// worth decides which atom makes room for a new one. It grows with the atom's use,
// and falls with the days since.
func (a *atom) worth(now time.Duration) float64 {
	return float64(a.Credit+usualCredit) * math.Sqrt(1+a.Nearest.Minutes()) / (1 + (now-a.Last).Hours()/24)
}

package detect

import (
	"image"
	"iter"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/cue/standard"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
)

const (
	// A whole recording is taken for surveyHours, and learned from by about so many pictures of each.
	surveyHours, picturesAnHour = 96, 100
	// One incident may give a few occasions, so it takes leastOccasions to be usual.
	leastOccasions = 4
)

// A Survey finds where a recording looks as it does at no other time, by the detector's own cue and memory.
// Unlike a [Detector] it is not causal: it has learned from all of the footage before it judges any.
type Survey struct {
	Grid   core.Grid
	Ignore []Polygon
	// Pictures yields Count of them, which are Period apart, and is gone through three times.
	// They may be as small as 32 pixels each way.
	Pictures iter.Seq[*image.Gray]
	Count    int
	Period   time.Duration
	// Occasion is how near a picture others do not explain it.
	Occasion time.Duration
}

// A Standing is how far a picture stands out. Its strength is 1 at the most that is usual at its box.
type Standing struct {
	Strength float32
	Box      image.Rectangle
}

// Standings returns that of each picture.
func (s Survey) Standings() []Standing {
	ignored := newAreas(s.Grid, Settings{Ignore: s.Ignore}).ignored
	step := max(1, s.Count/surveyHours/picturesAnHour)
	looks := standard.NewHindsight(s.Grid, ignored, s.Count/step, s.Period, s.Occasion)
	for at, picture := range s.each(step) {
		looks.Study(picture, at)
	}

	spec, usual := looks.Spec(), memory.New(s.Grid, memory.Options{})
	for i := range spec.Measures {
		spec.Measures[i].Needs, spec.Measures[i].Fewest = 0, leastOccasions
	}
	account := usual.Open(spec.Name, spec.Measures)
	looks.Rewind()
	for at, picture := range s.each(step) {
		hour := at / s.Period * surveyHours / time.Duration(max(s.Count, surveyHours))
		usual.Advance(0, hour*time.Hour, time.Time{})
		for _, r := range looks.Read(picture, at, step) {
			account.Note(r.Measure, r.Cells, r.Value)
		}
	}
	usual.Advance(0, surveyHours*time.Hour, time.Time{})

	standings := make([]Standing, 0, s.Count)
	looks.Rewind()
	for at, picture := range s.each(1) {
		standings = append(standings, standingOf(looks.Read(picture, at, 1), account, spec.Hold))
	}
	return standings
}

// each yields one picture in so many, with its time in the footage.
func (s Survey) each(step int) iter.Seq2[time.Duration, *image.Gray] {
	return func(yield func(time.Duration, *image.Gray) bool) {
		var i int
		for picture := range s.Pictures {
			if i%step == 0 && !yield(time.Duration(i)*s.Period, picture) {
				return
			}
			i++
		}
	}
}

// standingOf puts the box round the readings that hold a share of the highest strength.
func standingOf(readings []cue.Reading, account *memory.Account, share float32) (s Standing) {
	for _, r := range readings {
		s.Strength = max(s.Strength, account.Strength(r.Measure, r.Cell, r.Value))
	}
	for _, r := range readings {
		if account.Strength(r.Measure, r.Cell, r.Value) >= share*s.Strength {
			s.Box = s.Box.Union(image.Rectangle{r.Cells.Min.Mul(core.BlockSide), r.Cells.Max.Mul(core.BlockSide)})
		}
	}
	return s
}

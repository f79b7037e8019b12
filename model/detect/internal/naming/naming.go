// Package naming has a network say what the things in a picture are. It chooses where to look, rations
// the looks, and keeps what was found for the events to weigh.
package naming

import (
	"bytes"
	"image"
	"image/color"
	"slices"
	"time"

	"golang.org/x/image/draw"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/errand"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/patch"
)

const (
	// Period is the least time between two looks.
	Period = 600 * time.Millisecond
	// A camera earns a look each rationed, and may save up for budget. Looks at an intruder are free.
	rationed, budget = 5 * time.Second, 100 * time.Second
	// A look is of inputSide pixels each way, and what it finds counts for keptFor.
	inputSide, keptFor = 256, 3 * time.Second
)

// A Namer follows one view.
type Namer struct {
	grid    core.Grid
	ignored []bool
	// Sightings are the latest, oldest first.
	Sightings []event.Sighting
	// IsWanting says that there is something to look at, and IsSkipping that the last look at it was not had in time.
	IsWanting, IsSkipping bool

	asking errand.Errand[[]cue.Thing]
	// latest is the look that is out, or else the last.
	latest look
	// wantedAt is when there was last something to look at, and idleAt when there had been nothing for a while.
	wantedAt, idleAt time.Duration
	// spent is how much of the budget has yet to be earned back.
	spent    time.Duration
	serial   int
	fixtures []fixture

	// misses counts the recent looks at each cell that found nothing, as of the age faded.
	misses   []float32
	faded    time.Duration
	moving   []bool
	patches  *patch.Finder
	subjects []event.Subject
}

// A look is a square round a subject. They are in the pixels of the grid.
type look struct {
	subject event.Subject
	square  image.Rectangle
	at      time.Duration
	isWide  bool
	// picture is the working frame then, and background the scene's.
	picture, background *image.Gray
	found               []string
}

// New returns a namer that reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool) *Namer {
	return &Namer{
		grid: grid, ignored: ignored, misses: make([]float32, grid.Cells()), moving: make([]bool, grid.Cells()),
		patches: patch.NewFinder(image.Pt(grid.Cols, grid.Rows), 2),
	}
}

// Interrupt says that the next frame may have any time.
func (n *Namer) Interrupt() {
	n.Sightings, n.latest, n.asking = nil, look{}, errand.Errand[[]cue.Thing]{}
	n.wantedAt, n.idleAt = 0, 0
}

// Watch takes in a frame at some time, with the subjects of its events. Detail is its picture at the
// source's size, if there is one.
func (n *Namer) Watch(f *cue.Frame, detail image.Image, now time.Duration, events []event.Subject) error {
	n.findSubjects(f, events)
	n.refresh(f, now)
	subject, isAny := n.choose(events)
	n.IsWanting = isAny
	if isAny {
		n.wantedAt = now
	} else if now-n.wantedAt > 2*Period && !f.Slow {
		n.idleAt, n.IsSkipping = now, false
	}

	switch {
	case !n.isDue(detail, now):
		return n.collect(f, 0)
	case n.asking.IsOut():
		n.IsSkipping = true
		return n.collect(f, 0)
	}
	n.ask(f, n.frame(subject, now), detail)
	return n.collect(f, f.Patience())
}

// refresh forgets old sightings, and earns back budget and interest.
func (n *Namer) refresh(f *cue.Frame, now time.Duration) {
	n.Sightings = slices.DeleteFunc(n.Sightings, func(s event.Sighting) bool { return now-s.At > keptFor })
	n.spent = max(0, n.spent-f.Elapsed)
	if f.Intruded {
		n.spent = 0
	}
	if len(n.subjects) == 0 {
		return
	}
	kept := scalar.Decay((f.Age - n.faded).Abs(), missesFade)
	for cell, misses := range n.misses {
		n.misses[cell] = scalar.Flush(kept * misses)
	}
	n.faded = f.Age
}

// collect takes the answer to the latest look, if it comes within some patience.
func (n *Namer) collect(f *cue.Frame, patience time.Duration) error {
	things, isDone, err := n.asking.Collect(patience)
	if !isDone {
		return nil
	}
	n.IsSkipping = err != nil
	n.take(things, f)
	if f.Live { // which goes on without names
		return nil
	}
	return err
}

// isDue waits a while for a frame with detail, and then makes do without. Once a person has been found,
// every other look will do.
func (n *Namer) isDue(detail image.Image, now time.Duration) bool {
	var rest time.Duration
	if slices.ContainsFunc(n.Sightings, func(s event.Sighting) bool { return n.isPerson(s, now) }) {
		rest = Period
	}
	switch {
	case !n.IsWanting:
		return false
	case detail == nil:
		return now-max(n.latest.at, n.idleAt) >= 2*Period+rest
	}
	return n.latest.square.Empty() || now-n.latest.at >= Period/2+rest
}

func (n *Namer) ask(f *cue.Frame, next look, detail image.Image) {
	next.picture, next.background = n.grid.Picture(bytes.Clone(f.Pix)), n.grid.Picture(bytes.Clone(f.Background))
	if detail == nil {
		detail = next.picture
	}
	n.latest = next
	n.spent += rationed
	network, mayYield := f.Network, f.Live && f.Armed == nil
	square := core.Rescale(next.square, n.grid.Size(), detail.Bounds().Size()).Add(detail.Bounds().Min)
	n.asking.Start(func() ([]cue.Thing, error) { return network.Things(crop(detail, square), mayYield) })
}

// crop scales a square to the network's size. What is beyond the picture is grey.
func crop(picture image.Image, square image.Rectangle) *image.RGBA {
	input := image.NewRGBA(image.Rect(0, 0, inputSide, inputSide))
	draw.Draw(input, input.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	shown := square.Intersect(picture.Bounds())
	within := core.Rescale(shown.Sub(square.Min), square.Size(), input.Rect.Max)
	draw.ApproxBiLinear.Scale(input, within, picture, shown, draw.Src, nil)
	return input
}

// take keeps the best thing of each label that is the latest look's subject.
func (n *Namer) take(things []cue.Thing, f *cue.Frame) {
	l := &n.latest
	for _, t := range things {
		box := core.Rescale(t.Box, image.Pt(inputSide, inputSide), l.square.Size()).Add(l.square.Min)
		box = box.Intersect(l.picture.Rect)
		if slices.Contains(l.found, t.Label) || !n.isOf(l, t.Label, box) {
			continue
		}
		if t.Label == event.Person && !l.subject.Stands && n.isFixture(box, l, f.Age) {
			continue
		}
		n.serial++
		n.Sightings = append(n.Sightings, event.Sighting{
			Serial: n.serial, At: l.at, Label: t.Label, Score: t.Score,
			Subject: event.Subject{Box: box, Stands: l.subject.Stands},
		})
		l.found = append(l.found, t.Label)
	}
	n.tire(l)
	l.picture, l.background = nil, nil
}

// AppendPeople appends the cells of each person who has just been seen to stir, and of whom the network is sure.
func (n *Namer) AppendPeople(people []image.Rectangle, now time.Duration) []image.Rectangle {
	for _, s := range n.Sightings {
		if n.isPerson(s, now) {
			people = append(people, n.grid.Covering(s.Box))
		}
	}
	return people
}

func (n *Namer) isPerson(s event.Sighting, now time.Duration) bool {
	if s.Label != event.Person || s.Stands || now-s.At > 2*Period {
		return false
	}
	var votes event.Votes
	for _, other := range n.Sightings {
		if other.IsNear(s.Box) {
			votes.Add(other)
		}
	}
	return votes.IsSureOf(event.Person)
}

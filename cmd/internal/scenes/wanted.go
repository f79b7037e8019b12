package scenes

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// WantedRepeats is how often a thing comes again, once it has been asked for.
	WantedRepeats = 5
	// Each visit lasts visitLength, in the next part of an hour's footage. They are visitsApart by
	// the clock, so that each is an occasion of its own.
	visitLength, visitsApart = 2 * time.Minute, 3 * time.Hour
)

// A Wish is a thing that raised no event, and was then marked "Always tell me".
type Wish struct {
	Thing string
	// Score is that of its near miss. Told counts its later visits that raised an event.
	Score float32
	Told  int
	// Gained is how many more events the quiet day has with the mark.
	Gained int
}

// RoomWishes paints things into the room until so many have been near misses, one for each hour of the day that it
// tries.
func (d *Data) RoomWishes(ctx context.Context, count int) (wishes []Wish, _ error) {
	quiet, err := d.roomQuiet(ctx, detect.DefaultSettings().Sensitivity)
	if err != nil {
		return nil, err
	}
	training, err := d.roomTraining(ctx)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(1, 26))
	for _, hourOfDay := range []int{11, 22, 5, 15, 9, 20, 2, 13} {
		hour := 24*quietDay + hourOfDay
		wish, example, err := d.wishIn(ctx, rng, quiet, hour)
		if err != nil {
			return nil, err
		} else if example == nil {
			continue
		}
		c := continuous(training.trained)
		c.Wanted = []*detect.Example{example}
		records, err := d.replay(ctx, quiet.days(quietDay, 1), c)
		if err != nil {
			return nil, err
		}
		wish.Gained = len(records[0].events) - len(quiet.events)
		wishes = append(wishes, wish)
		if len(wishes) == count {
			break
		}
	}
	return wishes, nil
}

// wishIn returns no example if none of the things that it tries is a near miss.
func (d *Data) wishIn(ctx context.Context, rng *rand.Rand, quiet *roomPass, hour int) (Wish, *detect.Example, error) {
	clip, err := quiet.at(hour)
	if err != nil {
		return Wish{}, nil, err
	}
	f, err := d.decode(ctx, clip, capture.Options{Until: (WantedRepeats + 1) * 2 * visitLength})
	if err != nil {
		return Wish{}, nil, err
	}
	defer d.takeCore()()
	for range 6 {
		t, ok := placeThing(rng, nil, f.picture(0))
		if !ok {
			break
		}
		if wish, example, err := d.tryWish(quiet.before[hour], f, t); err != nil || example != nil {
			return wish, example, err
		}
	}
	return Wish{}, nil, nil
}

func (d *Data) tryWish(model *detect.Model, f footage, t thing) (_ Wish, _ *detect.Example, err error) {
	detector, err := d.newDetector(model, f.grid)
	if err != nil {
		return Wish{}, nil, err
	}
	defer detector.Close()
	first, err := visit(detector, f, t, 0)
	if err != nil || first.alerted || first.example == nil {
		return Wish{}, nil, err
	}
	detector.Want([]*detect.Example{first.example})
	wish := Wish{Thing: t.String(), Score: first.score}
	for n := 1; n <= WantedRepeats && err == nil; n++ {
		var later visited
		later, err = visit(detector, f, t, n)
		if later.alerted {
			wish.Told++
		}
	}
	return wish, first.example, err
}

// visited is what became of a thing: an event, or its nearest miss.
type visited struct {
	alerted bool
	score   float32
	example *detect.Example
}

// visit plays the n-th part of some footage, with a thing in the middle of it.
func visit(detector *detect.Detector, f footage, t thing, n int) (v visited, _ error) {
	start, later := 2*visitLength*time.Duration(n), visitsApart*time.Duration(n)
	frames := f.frames[f.indexAfter(start):f.indexAfter(start+2*visitLength-time.Second)]
	t.from = frames[0].Clock.Add(later + visitLength/2)
	t.until = t.from.Add(visitLength)
	brush := painter{grid: f.grid, things: []thing{t}}
	defer detector.Break()
	for _, frame := range frames {
		frame.Clock = frame.Clock.Add(later)
		r, err := detector.Process(brush.paint(frame))
		if err != nil {
			return v, err
		}
		if !t.isThere(frame.Clock) {
			continue
		}
		for _, e := range r.Open {
			v.alerted = v.alerted || slices.ContainsFunc(e.Boxes, t.box.Overlaps)
		}
		if r.Nearly <= v.score {
			continue
		}
		if e, example := detector.NearMiss(frame); e.Boxes[0].Overlaps(t.box) {
			v.score, v.example = e.Score, example
		}
	}
	return v, nil
}

package scenes

import (
	"context"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/lasting"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// Changes counts what `scan --changed` makes of things that are painted into a day, and out of it.
type Changes struct {
	// A change is found if a row is within one picture of it, and its day has at most five.
	Painted, Found int
	// Unasked counts the rows that are of no painted change, over all Days.
	Unasked, Days int
}

// Changes paints one thing into each of so many days of a folder of stills or, for "room", of the room at a
// picture every 30 s. The region is its box, and a fifth more.
func (d *Data) Changes(ctx context.Context, name string, days int, seed uint64) (c Changes, _ error) {
	f, err := d.sampled(ctx, name)
	if err != nil {
		return c, err
	}
	defer d.takeCore()()
	rng := rand.New(rand.NewPCG(seed, 27))
	first := f.frames[0].Clock.Truncate(day)
	for c.Days < days {
		midnight := first.Add(day * time.Duration(rng.Int64N(int64(f.frames[len(f.frames)-1].Clock.Sub(first)/day)+1)))
		frames := slices.DeleteFunc(slices.Clone(f.frames), func(frame detect.Frame) bool {
			return frame.Pix == nil || frame.Clock.Before(midnight) || frame.Clock.Sub(midnight) >= day
		})
		if n := len(frames); n >= 48 {
			in := n/8 + rng.IntN(n/2)
			c.try(rng, footage{grid: f.grid, frames: frames}, in, in+n/8+rng.IntN(n/8))
		}
	}
	return c, nil
}

func (c *Changes) try(rng *rand.Rand, f footage, in, out int) {
	t, ok := placeThing(rng, nil, f.picture(in), f.picture(out))
	if !ok {
		return
	}
	t.from, t.until = f.frames[in].Clock, f.frames[out].Clock
	size, margin := f.grid.Size(), t.box.Size().Div(10)
	box := image.Rectangle{t.box.Min.Sub(margin), t.box.Max.Add(margin)}.Intersect(image.Rectangle{Max: size})
	region := lasting.Region{
		Left: float64(box.Min.X) / float64(size.X), Top: float64(box.Min.Y) / float64(size.Y),
		Right: float64(box.Max.X) / float64(size.X), Bottom: float64(box.Max.Y) / float64(size.Y),
	}
	var samples []lasting.Sample
	for frame := range f.painted([]thing{t}) {
		samples = append(samples, lasting.Sample{At: frame.Clock, Look: region.Look(grey(frame.Pix, f.grid))})
	}
	rows := slices.DeleteFunc(lasting.Find(samples), func(row lasting.Change) bool { return row.IsLesser })
	c.Days++
	c.Unasked += len(rows)
	for _, at := range []int{in, out} {
		c.Painted++
		if slices.ContainsFunc(rows, func(row lasting.Change) bool { return max(row.After-at, at-row.After) <= 1 }) {
			c.Unasked--
			if len(rows) <= 5 {
				c.Found++
			}
		}
	}
}

func (d *Data) sampled(ctx context.Context, name string) (footage, error) {
	if name != "room" {
		return d.footageOf(ctx, "stills/"+name)
	}
	return share(d, "the room, sampled", func() (all footage, _ error) {
		hours, err := d.roomHours()
		if err != nil {
			return all, err
		}
		for _, clip := range hours.days(quietDay-1, 2) {
			f, err := d.decode(ctx, clip, capture.Options{})
			if err != nil {
				return all, err
			}
			all.grid = f.grid
			for at := time.Duration(0); f.indexAfter(at) < len(f.frames); at += 30 * time.Second {
				all.frames = append(all.frames, f.frames[f.indexAfter(at)])
			}
		}
		return all, nil
	})
}

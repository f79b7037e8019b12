package scenes

import (
	"cmp"
	"context"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// Changes counts what `scan --changed` makes of things that are painted into a day, and out of it.
type Changes struct {
	// A change is found if one of its day's five highest rows has it between its bounds.
	Painted, Found int
	// Unasked counts the rows that are of no painted change, over all Days.
	Unasked, Days int

	margin float64
}

// Changes paints one thing into each of so many days of a folder of stills or, for "room", of the room at a
// picture every 30 s. The region has a margin round the thing, as a share of its width.
func (d *Data) Changes(ctx context.Context, name string, days int, seed uint64, margin float64) (c Changes, _ error) {
	f, err := d.sampled(ctx, name)
	if err != nil {
		return c, err
	}
	defer d.takeCore()()
	c.margin = margin
	rng := rand.New(rand.NewPCG(seed, 27))
	first := f.frames[0].Clock.Truncate(day)
	for c.Days < days {
		midnight := first.Add(day * time.Duration(rng.Int64N(int64(f.frames[len(f.frames)-1].Clock.Sub(first)/day)+1)))
		frames := slices.DeleteFunc(slices.Clone(f.frames), func(frame detect.Frame) bool {
			return frame.Pix == nil || frame.Clock.Before(midnight) || frame.Clock.Sub(midnight) >= day
		})
		if n := len(frames); n >= 48 {
			in := n/8 + rng.IntN(n/2)
			if err := c.try(rng, d.network, footage{grid: f.grid, frames: frames}, in, in+n/8+rng.IntN(n/8)); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

func (c *Changes) try(rng *rand.Rand, network detect.Network, f footage, in, out int) error {
	t, ok := placeThing(rng, nil, f.picture(in), f.picture(out))
	if !ok {
		return nil
	}
	t.from, t.until = f.frames[in].Clock, f.frames[out].Clock
	size, box := f.grid.Size(), t.box.Inset(-int(c.margin*float64(t.box.Dx())))
	comparison := detect.Comparison{Count: len(f.frames), Period: day / time.Duration(len(f.frames)), Least: 1}
	for _, corner := range []image.Point{box.Min, {box.Max.X, box.Min.Y}, box.Max, {box.Min.X, box.Max.Y}} {
		comparison.Region = append(comparison.Region,
			[2]float64{float64(corner.X) / float64(size.X), float64(corner.Y) / float64(size.Y)})
	}
	for frame := range f.painted([]thing{t}) {
		look, err := detect.LookAt(f.grid.Picture(frame.Pix), network)
		if err != nil {
			return err
		}
		comparison.Add(look)
	}
	rows := comparison.Changes()
	slices.SortFunc(rows, func(a, b detect.LastingChange) int { return cmp.Compare(b.Score, a.Score) })
	c.Days++
	c.Unasked += len(rows)
	for _, at := range []int{in, out} {
		c.Painted++
		rank := slices.IndexFunc(rows, func(row detect.LastingChange) bool { return row.Before < at && at <= row.After })
		if rank >= 0 {
			c.Unasked--
		}
		if rank >= 0 && rank < 5 {
			c.Found++
		}
	}
	return nil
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

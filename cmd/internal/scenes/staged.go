package scenes

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"

	"github.com/oddcam/oddcam/core"
)

// Staged counts the objects that were caught, and the walkers off the path, of so many Trials of each.
type Staged struct {
	Trials, Objects, Walkers int
	Missed                   []string
}

// Staged paints left objects and walkers into Ped1, the hall and the highway.
func (d *Data) Staged(ctx context.Context) (Staged, error) {
	var all Staged
	for _, name := range []string{"ped1/Train", "hall.mp4", "background/highway/input.mp4"} {
		if err := d.stageIn(ctx, name, &all); err != nil {
			return Staged{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	return all, nil
}

func (d *Data) stageIn(ctx context.Context, name string, all *Staged) error {
	const trials, mostClips = 12, 12
	clips, err := d.clips(name)
	if err != nil {
		return err
	}
	defer d.takeCore()()
	s, err := newStage(ctx, clips[:min(len(clips), mostClips)])
	if err != nil {
		return err
	}
	try := func(caught *int, a act) error {
		isCaught, err := s.catches(a)
		if isCaught {
			*caught++
		} else {
			all.Missed = append(all.Missed, name+"  "+a.name)
		}
		return err
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range trials {
		all.Trials++
		if err := try(&all.Objects, s.object(rng, []int{12, 18, 30}[trial%3])); err != nil {
			return err
		}
		walker, err := s.walker(rng, []int{24, 32, 48}[trial%3])
		if err != nil {
			return err
		}
		if err := try(&all.Walkers, walker); err != nil {
			return err
		}
	}
	return nil
}

func (s stage) object(rng *rand.Rand, side int) act {
	size := s.model.Grid().Size()
	bag := image.Rect(0, 0, side*5/4, side).Add(image.Pt(rng.IntN(size.X-40), rng.IntN(size.Y-40)))
	return act{
		name: fmt.Sprintf("an object at %v", bag), seconds: 43,
		shade: s.shadeAgainst(bag.Min.Add(bag.Size().Div(2))),
		place: func(float64) image.Rectangle { return bag },
	}
}

func (s stage) walker(rng *rand.Rand, height int) (act, error) {
	starts := s.offPath(8, height/core.BlockSide)
	if len(starts) == 0 {
		return act{}, fmt.Errorf("no walker of height %d fits off the path", height)
	}
	start := starts[rng.IntN(len(starts))]
	body := image.Rect(0, 0, height/3, height).Add(start)
	return act{
		name: fmt.Sprintf("a walker of height %d from %v", height, start), seconds: 3,
		shade: s.shadeAgainst(start.Add(image.Pt(32, height/2))),
		place: func(seconds float64) image.Rectangle { return body.Add(image.Pt(int(16*seconds), 0)) },
	}, nil
}

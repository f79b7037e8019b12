package main

import (
	"context"
	"math"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
)

func paintedStills(name string) measure {
	return func(ctx context.Context, data *scenes.Data, s *sheet) error {
		trials, err := data.PaintedStills(ctx, name)
		s.trials("arrivals", trials.Where(func(t scenes.Trial) bool { return !t.IsRemoval }))
		s.removals(trials.Where(func(t scenes.Trial) bool { return t.IsRemoval }))
		return err
	}
}

func roomArrivals(ctx context.Context, data *scenes.Data, s *sheet) error {
	trials, err := data.RoomArrivals(ctx)
	s.trials("arrivals", trials)
	return err
}

func roomRemovals(ctx context.Context, data *scenes.Data, s *sheet) error {
	always, err := data.RoomRemovals(ctx, true)
	if err != nil {
		return err
	}
	arrived, err := data.RoomRemovals(ctx, false)
	s.removals(append(always, arrived...))
	return err
}

func (s *sheet) removals(trials scenes.Trials) {
	s.trials("removals", trials)
	always := trials.Where(scenes.Trial.WasAlwaysThere)
	s.outOf("removals of what was always there", always.Count(scenes.Caught), len(always), none)
}

func (s *sheet) trials(name string, trials scenes.Trials) {
	s.caught(name+" by day", trials.Where(scenes.Trial.ByDay))
	s.caught(name+" by night", trials.Where(func(t scenes.Trial) bool { return !t.ByDay() }))
	for _, outcome := range []scenes.Outcome{scenes.WrongKind, scenes.WrongBox, scenes.Late} {
		s.count(name+": "+string(outcome), trials.Count(outcome), none)
	}
	s.count(name+": said more than once", trials.Repeated(), none)
	for _, t := range trials {
		if t.Outcome != scenes.Caught || t.Said > 1 {
			list(s, "trial", []scenes.Trial{t})
			list(s, "    event", t.Events)
		}
	}
}

// caught asks for 8 in 10, and for at least one, so that no trials is no pass.
func (s *sheet) caught(figure string, trials scenes.Trials) {
	least := max(math.Ceil(float64(8*len(trials))/10), 1)
	s.outOf(figure, trials.Count(scenes.Caught), len(trials), aim(atLeast(least)))
}

// changed has two draws of things in close boxes, and a third in boxes of twice their width.
func changed(name string) measure {
	return func(ctx context.Context, data *scenes.Data, s *sheet) error {
		for seed, draw := range []string{"first draw: ", "second draw: ", "loose boxes: "} {
			c, err := data.Changes(ctx, name, 40, uint64(seed), []float64{0.1, 0.1, 0.5}[seed])
			if err != nil {
				return err
			}
			s.outOf(draw+"found", c.Found, c.Painted, atLeast(0.9*float64(c.Painted)))
			s.number(draw+"other rows a day", float64(c.Unasked)/float64(c.Days), 1, atMost(4))
		}
		return nil
	}
}

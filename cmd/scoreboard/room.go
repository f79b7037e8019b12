package main

import (
	"context"
	"fmt"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
	"github.com/oddcam/oddcam/model/detect"
)

func room(ctx context.Context, data *scenes.Data, s *sheet) error {
	r, err := data.Room(ctx)
	if err != nil {
		return err
	}
	s.labelled("test: ", r.Test.Labelled, labelledTargets{
		auc: atLeast(0.93), caught: atLeast(4), falseEvents: atMost(1),
	})
	s.number("test: in events, %", 100*r.Test.InEvents, 0, none)
	s.events("events on the quiet day", r.Quiet, atMost(4), aim(between(1, 3)))
	for day, events := range r.ByDay[:scenes.RoomDays-1] {
		s.count(fmt.Sprintf("events on day %d, in training", day+1), events, atMost(5))
	}
	list(s, "in training", r.Training)
	s.count("moved, covered or learning", r.NotWatching, atMost(0))
	s.number("model, MB", float64(r.ModelBytes)/1e6, 1, atMost(4))
	return lastEvening(ctx, data, s)
}

func roomEvenings(ctx context.Context, data *scenes.Data, s *sheet) error {
	for day := 1; day < scenes.RoomDays; day++ {
		if err := evening(ctx, data, s, day, 4); err != nil {
			return err
		}
	}
	return lastEvening(ctx, data, s)
}

// lastEvening plays that of the quiet day at the wrong hour, and at the right one.
func lastEvening(ctx context.Context, data *scenes.Data, s *sheet) error {
	if err := evening(ctx, data, s, scenes.RoomDays, 4); err != nil {
		return err
	}
	return evening(ctx, data, s, scenes.RoomDays, 20)
}

func evening(ctx context.Context, data *scenes.Data, s *sheet, day, hour int) error {
	events, err := data.RoomEvening(ctx, day, hour)
	untimely := len(ofKind(events, detect.UnusualTime))
	anyKind, ofTime := atLeast(1), none
	if hour == 20 {
		anyKind, ofTime = none, atMost(0)
	}
	name := fmt.Sprintf("evening %d at %02d:00: ", day, hour)
	s.events(name+"events", events, anyKind)
	s.count(name+"unusual_time", untimely, ofTime)
	return err
}

func roomCold(ctx context.Context, data *scenes.Data, s *sheet) error {
	byDay, events, err := data.RoomCold(ctx)
	for day, n := range byDay {
		s.count(fmt.Sprintf("events on day %d", day+1), n, atMost(5))
	}
	list(s, "event", events)
	return err
}

func roomRates(ctx context.Context, data *scenes.Data, s *sheet) error {
	for _, rate := range []struct{ sensitivity, aim float64 }{{0.62, 6}, {0.75, 20}} {
		events, err := data.RoomRate(ctx, rate.sensitivity)
		if err != nil {
			return err
		}
		s.events(fmt.Sprint("events at ", rate.sensitivity), events, between(rate.aim/2, 2*rate.aim))
	}
	return nil
}

func roomDays(ctx context.Context, data *scenes.Data, s *sheet) error {
	// The first needs no other pass, so it need not wait for one.
	choices := []scenes.Days{scenes.SecondAndThird, scenes.FirstAndSecond, scenes.FirstAndThird, scenes.WithQuiet}
	for _, days := range choices {
		test, err := data.RoomTrainedOn(ctx, days)
		if err != nil {
			return err
		}
		wanted := labelledTargets{caught: aim(atLeast(4))}
		if days == scenes.SecondAndThird {
			wanted = labelledTargets{auc: atLeast(0.9), caught: atLeast(4), falseEvents: atMost(1)}
		}
		s.labelled(fmt.Sprintf("days %s: ", days), test.Labelled, wanted)
	}
	night, err := data.RoomNight(ctx, scenes.SecondAndThird)
	s.events("days 2+3: quiet day to 09:00", night, atMost(1))
	return err
}

func roomWishes(ctx context.Context, data *scenes.Data, s *sheet) error {
	const wanted = 3
	wishes, err := data.RoomWishes(ctx, wanted)
	s.count("near misses marked", len(wishes), atLeast(wanted))
	for i, w := range wishes {
		name := fmt.Sprintf("thing %d: ", i+1)
		s.number(name+"score before the mark", float64(w.Score), 2, none)
		s.outOf(name+"later visits told", w.Told, scenes.WantedRepeats, atLeast(scenes.WantedRepeats))
		s.count(name+"events gained on the quiet day", w.Gained, atMost(1))
	}
	return err
}

package main

import (
	"context"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
	"github.com/oddcam/oddcam/model/detect"
)

type stillsTargets struct{ auc, caught, events, eventsADay, falseADay, inEvents, moved target }

var river = stills("river", stillsTargets{
	auc: atLeast(0.95), caught: atLeast(6), eventsADay: between(1, 4), falseADay: atMost(1.8), inEvents: atMost(6),
})

func stills(name string, t stillsTargets) measure {
	return func(ctx context.Context, data *scenes.Data, s *sheet) error {
		figures, err := data.Stills(ctx, name)
		if figures.Stretches > 0 {
			s.number("AUC", figures.AUC, 4, t.auc)
			s.outOf("caught", figures.Caught, figures.Stretches, t.caught)
			s.number("false events a day", figures.FalseADay, 2, t.falseADay)
		}
		s.events("events", figures.Events, t.events)
		s.number("events a day", figures.EventsADay, 2, t.eventsADay)
		s.number("ordinary stills in events, %", 100*figures.OrdinaryInEvents, 1, t.inEvents)
		s.count("moved", figures.Entered[detect.Moved], t.moved)
		s.count("frozen", figures.Entered[detect.Frozen], none)
		s.count("covered", figures.Entered[detect.Covered], none)
		list(s, "missed", figures.Missed)
		return err
	}
}

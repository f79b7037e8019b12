package main

import (
	"context"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
	"github.com/oddcam/oddcam/model/detect"
)

// A measure fills in a row's sheet.
type measure func(context.Context, *scenes.Data, *sheet) error

// A row is some figures of one scene. A costly one has days of the room's video to itself.
type row struct {
	name     string
	measure  measure
	isCostly bool
}

var rows = []row{
	{name: "river", measure: river},
	{name: "site", measure: stills("site", stillsTargets{eventsADay: atMost(3)})},
	{name: "drizzle", measure: stills("drizzle", stillsTargets{events: atMost(2), moved: atMost(0)})},
	{name: "room", measure: room},
	{name: "room-evenings", measure: roomEvenings},
	{name: "room-cold", measure: roomCold, isCostly: true},
	{name: "room-rates", measure: roomRates, isCostly: true},
	{name: "room-days", measure: roomDays, isCostly: true},
	{name: "room-wishes", measure: roomWishes, isCostly: true},
	{name: "painted-river", measure: paintedStills("river")},
	{name: "painted-site", measure: paintedStills("site")},
	{name: "painted-room", measure: roomArrivals},
	{name: "painted-room-gone", measure: roomRemovals, isCostly: true},
	{name: "changed-river", measure: changed("river")},
	{name: "changed-site", measure: changed("site")},
	{name: "changed-room", measure: changed("room"), isCostly: true},
	{name: "ped2", measure: trained("ped2", 0.985)},
	{name: "ped1", measure: trained("ped1", 0.91)},
	{name: "avenue", measure: trained("avenue", 0.8)},
	{name: "lawn", measure: lawn},
	{name: "umn-more", measure: umnMore},
	{name: "hall", measure: hall},
	{name: "staged", measure: staged},
	{name: "web", measure: web},
}

// shortWarmup suits the UMN clips, which end before the default one does.
const shortWarmup = 10 * time.Second

type labelledTargets struct{ auc, caught, falseEvents target }

func (s *sheet) labelled(prefix string, l scenes.Labelled, t labelledTargets) {
	s.number(prefix+"AUC", l.AUC, 4, t.auc)
	s.outOf(prefix+"caught", l.Caught, l.Anomalies, t.caught)
	s.count(prefix+"false events", l.FalseEvents, t.falseEvents)
	list(s, prefix+"event", l.Events)
	list(s, prefix+"missed", l.Missed)
}

func trained(name string, leastAUC float64) measure {
	return func(ctx context.Context, data *scenes.Data, s *sheet) error {
		l, err := data.Trained(ctx, name)
		s.labelled("", l, labelledTargets{auc: atLeast(leastAUC)})
		return err
	}
}

func lawn(ctx context.Context, data *scenes.Data, s *sheet) error {
	l, err := data.Cold(ctx, "umn-lawn", shortWarmup)
	s.labelled("", l, labelledTargets{auc: atLeast(0.97)})
	return err
}

func umnMore(ctx context.Context, data *scenes.Data, s *sheet) error {
	l, err := data.Cold(ctx, "umn-more", shortWarmup)
	if err != nil {
		return err
	}
	s.labelled("10s warm-up: ", l, labelledTargets{caught: atLeast(2), falseEvents: atMost(0)})
	s.count("10s warm-up: began well before the panic", l.Early, atMost(0))
	l, err = data.Cold(ctx, "umn-more", detect.DefaultSettings().Warmup)
	s.labelled("default warm-up: ", l, labelledTargets{falseEvents: atMost(0)})
	return err
}

func hall(ctx context.Context, data *scenes.Data, s *sheet) error {
	events, err := data.Hall(ctx)
	s.events("events", events, atMost(0))
	return err
}

func staged(ctx context.Context, data *scenes.Data, s *sheet) error {
	all, err := data.Staged(ctx)
	s.outOf("objects caught", all.Objects, all.Trials, atLeast(33))
	s.outOf("walkers off the path caught", all.Walkers, all.Trials, atLeast(18))
	list(s, "missed", all.Missed)
	return err
}

func web(ctx context.Context, data *scenes.Data, s *sheet) error {
	for _, timing := range []struct{ first, fps int }{{1, 10}, {45, 10}, {250, 10}, {500, 10}, {1, 8}, {1, 5}} {
		events, err := data.Web(ctx, timing.first, timing.fps)
		if err != nil {
			return err
		}
		s.events(fmt.Sprintf("events from frame %d at %d fps", timing.first, timing.fps), events, atMost(1))
	}
	return nil
}

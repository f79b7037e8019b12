package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
	"github.com/oddcam/oddcam/model/detect"
)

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

func trained(name string, t labelledTargets) measure {
	return func(ctx context.Context, data *scenes.Data, s *sheet) error {
		l, err := data.Trained(ctx, name, scenes.Training{})
		s.labelled("", l, t)
		return err
	}
}

func avenue(ctx context.Context, data *scenes.Data, s *sheet) error {
	if err := trained("avenue", labelledTargets{atLeast(0.8), atLeast(3), atMost(0)})(ctx, data, s); err != nil {
		return err
	}
	l, err := data.Trained(ctx, "avenue", scenes.Training{Without: "coarse"})
	s.number("AUC without the coarse cue", l.AUC, 4, atMost(0.6))
	return err
}

// dirty learns from the very clips that it scores, anomalies and all.
func dirty(ctx context.Context, data *scenes.Data, s *sheet) error {
	plain, err := data.Trained(ctx, "ped2", scenes.Training{Folder: "Test"})
	if err != nil {
		return err
	}
	purged, err := data.Trained(ctx, "ped2", scenes.Training{Folder: "Test", Dirty: true})
	s.number("AUC", purged.AUC, 4, atLeast(0.97))
	s.number("gained by --dirty", purged.AUC-plain.AUC, 4, atLeast(0.01))
	return err
}

func heldOut(ctx context.Context, data *scenes.Data, s *sheet) error {
	events, err := data.HeldOut(ctx, "ped2")
	s.events("events in normal clips", events, atMost(0))
	return err
}

func marks(ctx context.Context, data *scenes.Data, s *sheet) error {
	const cart, cartGone = "Test004", 130 // a cyclist follows it
	events, err := data.Marked(ctx, []string{"Test001", "Test002", "Test003"}, []string{cart, "Test005", "Test009"})
	if err != nil {
		return err
	}
	s.events("cyclists marked: events of the cart", events[0], atLeast(1))
	s.events("cyclists marked: events of two others", slices.Concat(events[1:]...), atMost(0))

	var clips []string
	for n := range 11 {
		clips = append(clips, fmt.Sprintf("Test%03d", n+1))
	}
	events, err = data.Marked(ctx, []string{cart}, clips)
	isOfCart := func(e scenes.Event) bool { return e.Clip == cart && e.FirstFrame < cartGone }
	s.events("cart marked: events of it", where(slices.Concat(events...), isOfCart), atMost(0))
	alerting := slices.DeleteFunc(events, func(own []scenes.Event) bool { return len(own) == 0 })
	s.outOf("cart marked: clips that still alert", len(alerting), len(clips), atLeast(float64(len(clips))))
	return err
}

func lawn(ctx context.Context, data *scenes.Data, s *sheet) error {
	const firstRunner, labelled = 485, 510 // the label waits until everyone runs
	l, err := data.Cold(ctx, "umn-lawn", shortWarmup)
	if err != nil || len(l.Events) == 0 {
		return cmp.Or(err, errors.New("it has no event"))
	}
	s.labelled("", l, labelledTargets{auc: atLeast(0.97)})
	s.count("first frame of the first event", l.Events[0].FirstFrame, between(firstRunner, labelled+15))
	s.count("that is a crowd_scatter", len(ofKind(l.Events[:1], detect.CrowdScatter)), atLeast(1))
	return nil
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

func calm(clip string) measure {
	return func(ctx context.Context, data *scenes.Data, s *sheet) error {
		events, changes, err := data.Calm(ctx, clip)
		s.events("events", events, atMost(0))
		s.count("changes of state after the warm-up", changes, between(0, 0))
		return err
	}
}

func hall(ctx context.Context, data *scenes.Data, s *sheet) error {
	if err := calm("hall.mp4")(ctx, data, s); err != nil {
		return err
	}
	walking, err := data.HallAtSpeed(ctx, 1)
	if err != nil {
		return err
	}
	s.events("events in the second half", walking, atMost(1), aim(atMost(0)))
	hurrying, err := data.HallAtSpeed(ctx, 3)
	s.events("too_fast, at three times its speed", ofKind(hurrying, detect.TooFast), atLeast(1))
	return err
}

func armed(ctx context.Context, data *scenes.Data, s *sheet) error {
	cases, wrong, err := data.ArmedCases(ctx)
	if err != nil {
		return err
	}
	s.outOf("cases that are right", cases-len(wrong), cases, atLeast(float64(cases)))
	list(s, "wrong", wrong)
	for _, percent := range []float64{100, 8} {
		events, visits, err := data.ArmedHall(ctx, percent/100)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("hall in %.0f%% of its light: ", percent)
		s.count(name+"whole visits", visits, atLeast(6))
		s.events(name+"events", events, atMost(6))
	}
	events, err := data.ArmedTrees(ctx)
	s.events("intruders among waving trees", ofKind(events, detect.Armed), atMost(0))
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

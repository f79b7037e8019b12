package scenes

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/model/detect"
)

// Room has the figures of a model of the room's three training days.
type Room struct {
	Test RoomTest
	// Quiet has the events of the next day, and Training those of the three.
	Quiet, Training []Event
	// ByDay counts them. It stands in for [Data.RoomCold], but training has a longer warm-up.
	ByDay [RoomDays]int
	// NotWatching counts how often the camera was moved, covered or learning, on the quiet day and in the test.
	NotWatching int
	ModelBytes  int64
}

// RoomTest has the figures of the room's staged anomalies.
type RoomTest struct {
	Labelled
	// InEvents is the events' total length, over the test's.
	InEvents float64

	entered map[detect.State]int
}

// Room trains on three days, counts the events of the next, and scores the test.
func (d *Data) Room(ctx context.Context) (Room, error) {
	training, err := d.roomTraining(ctx)
	if err != nil {
		return Room{}, err
	}
	test, err := d.roomTest(ctx, training.trained)
	if err != nil {
		return Room{}, err
	}
	quiet, err := d.roomQuiet(ctx, detect.DefaultSettings().Sensitivity)
	if err != nil {
		return Room{}, err
	}
	r := Room{Test: test, Quiet: quiet.events, Training: training.events}
	r.ByDay = training.byDay(slices.Concat(r.Training, r.Quiet))
	for _, state := range []detect.State{detect.Moved, detect.Covered, detect.Learning} {
		r.NotWatching += quiet.entered[state] + test.entered[state]
	}
	r.ModelBytes, err = training.trained.WriteTo(io.Discard)
	return r, err
}

func (d *Data) roomTest(ctx context.Context, model *detect.Model) (RoomTest, error) {
	clips, labels, err := d.labelledClips("room/Test")
	if err != nil {
		return RoomTest{}, err
	}
	records, err := d.replay(ctx, clips, continuous(model))
	if err != nil {
		return RoomTest{}, err
	}
	r := records[0]
	test := RoomTest{entered: r.entered}
	test.AUC = tallyClips(clips, records, labels, false).AUC

	// An event may start just after a stretch, and still be of it.
	const lateFrames = 10
	stretches, _ := labels.Of(clips[0].Name)
	var lengthened eval.Spans
	for _, stretch := range stretches {
		lengthened = append(lengthened, eval.Span{First: stretch.First, Last: stretch.Last + lateFrames})
	}
	test.add(clips[0].Name, r, lengthened)
	for _, e := range r.events {
		test.InEvents += float64(e.LastFrame-e.FirstFrame+1) / float64(len(r.scores))
	}
	return test, nil
}

// RoomCold replays all four days from a cold start, and counts the events of each.
func (d *Data) RoomCold(ctx context.Context) (byDay [RoomDays]int, events []Event, _ error) {
	hours, err := d.roomHours()
	if err != nil {
		return byDay, nil, err
	}
	records, err := d.replay(ctx, hours.clips, continuous(nil))
	if err != nil {
		return byDay, nil, err
	}
	return hours.byDay(records[0].events), records[0].events, nil
}

// RoomRate returns the events of the quiet day at a sensitivity.
func (d *Data) RoomRate(ctx context.Context, sensitivity float64) ([]Event, error) {
	quiet, err := d.roomQuiet(ctx, sensitivity)
	if err != nil {
		return nil, err
	}
	return quiet.events, nil
}

// RoomEvening plays the hour from 20:00 of a day, counted from 1, at an hour of the day after the quiet one.
func (d *Data) RoomEvening(ctx context.Context, ofDay, atHour int) ([]Event, error) {
	training, err := d.roomTraining(ctx)
	if err != nil {
		return nil, err
	}
	return share(d, fmt.Sprint("evening ", ofDay, " at ", atHour), func() ([]Event, error) {
		evening := 24*(ofDay-1) + 20
		if _, err := training.at(evening); err != nil {
			return nil, err
		}
		c := continuous(training.trained)
		c.Start = training.start.Add(RoomDays*day + time.Duration(atHour)*time.Hour)
		records, err := d.replay(ctx, training.between(evening, evening+1), c)
		if err != nil {
			return nil, err
		}
		return records[0].events, nil
	})
}

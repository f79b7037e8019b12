package scenes

import (
	"context"
	"fmt"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
)

// Days name some of the room's, to train on.
type Days string

// Each two of the training days, and all three with the quiet one.
const (
	FirstAndSecond Days = "1+2"
	FirstAndThird  Days = "1+3"
	SecondAndThird Days = "2+3"
	WithQuiet      Days = "1+2+3+4"
)

// RoomTrainedOn scores the room's test with a model of other days than the usual three. Where it
// can, it goes on from a model that a shared pass kept, so it may differ a little from oddcam train.
func (d *Data) RoomTrainedOn(ctx context.Context, days Days) (RoomTest, error) {
	model, err := d.modelOfDays(ctx, days)
	if err != nil {
		return RoomTest{}, err
	}
	return d.roomTest(ctx, model)
}

// RoomNight returns the events of the quiet day up to 09:00, with a model of some days before it.
func (d *Data) RoomNight(ctx context.Context, days Days) ([]Event, error) {
	model, err := d.modelOfDays(ctx, days)
	if err != nil {
		return nil, err
	}
	hours, err := d.roomHours()
	if err != nil {
		return nil, err
	}
	records, err := d.replay(ctx, hours.between(24*quietDay, 24*quietDay+9), continuous(model))
	if err != nil {
		return nil, err
	}
	return records[0].events, nil
}

func (d *Data) modelOfDays(ctx context.Context, days Days) (*detect.Model, error) {
	return share(d, "room days "+string(days), func() (*detect.Model, error) { return d.trainOnDays(ctx, days) })
}

func (d *Data) trainOnDays(ctx context.Context, days Days) (*detect.Model, error) {
	switch days {
	case SecondAndThird:
		hours, err := d.roomHours()
		if err != nil {
			return nil, err
		}
		model, _, err := d.train(ctx, hours.days(1, 2), continuous(nil))
		return model, err
	case WithQuiet:
		quiet, err := d.roomQuiet(ctx, detect.DefaultSettings().Sensitivity)
		if err != nil {
			return nil, err
		}
		return d.refitted(ctx, quiet.before[24*RoomDays])
	}
	training, err := d.roomTraining(ctx)
	if err != nil {
		return nil, err
	}
	switch days {
	case FirstAndSecond:
		return d.refitted(ctx, training.before[2*24])
	case FirstAndThird:
		return d.learnOn(ctx, training.before[24], training.days(2, 1))
	}
	return nil, fmt.Errorf("the room has no model of days %q", days)
}

// learnOn adds some clips to a model.
func (d *Data) learnOn(ctx context.Context, model *detect.Model, clips []archive.Clip) (*detect.Model, error) {
	c := continuous(model)
	c.AfterClip = func(clip archive.Clip, detector *detect.Detector) {
		if clip == clips[len(clips)-1] {
			model = detector.Model()
		}
	}
	if _, err := d.replay(ctx, clips, c); err != nil {
		return nil, err
	}
	return d.refitted(ctx, model)
}

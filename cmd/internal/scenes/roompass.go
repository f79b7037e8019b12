package scenes

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// The room has three days to train on and then a quiet one, in clips of an hour.
const (
	trainingDays = 3
	quietDay     = 3
	// RoomDays counts them all.
	RoomDays = 4
)

// roomHours are the room's clips, and midnight on its first day.
type roomHours struct {
	clips []archive.Clip
	start time.Time
}

func (d *Data) roomHours() (roomHours, error) {
	clips, err := capture.FindClips(d.path("room/Train"), d.path("room/Quiet"))
	if err != nil {
		return roomHours{}, err
	}
	return roomHours{clips, clips[0].StartTime(time.UTC).Truncate(day)}, nil
}

// hourOf counts the hours from the first midnight to a clip.
func (h roomHours) hourOf(clip archive.Clip) int {
	return int(clip.StartTime(time.UTC).Sub(h.start) / time.Hour)
}

// between returns the clips from one hour up to another.
func (h roomHours) between(from, to int) []archive.Clip {
	isOutside := func(c archive.Clip) bool { return h.hourOf(c) < from || h.hourOf(c) >= to }
	return slices.DeleteFunc(slices.Clone(h.clips), isOutside)
}

// days returns the clips of some days, from one that is counted from 0.
func (h roomHours) days(first, n int) []archive.Clip { return h.between(24*first, 24*(first+n)) }

func (h roomHours) at(hour int) (archive.Clip, error) {
	clips := h.between(hour, hour+1)
	if len(clips) == 0 {
		return archive.Clip{}, fmt.Errorf("the room has no clip for hour %d", hour)
	}
	return clips[0], nil
}

// byDay counts the events of each day.
func (h roomHours) byDay(events []Event) (counts [RoomDays]int) {
	for _, e := range events {
		counts[min(int(e.Announced.Sub(h.start)/day), RoomDays-1)]++
	}
	return counts
}

// A roomPass is one over days of the room.
type roomPass struct {
	roomHours
	*record
	// trained is the outcome of training. before has what had been learned before some hours.
	trained *detect.Model
	before  map[int]*detect.Model
}

func continuous(model *detect.Model) pipeline.Config {
	c := config(model)
	c.Continuous = true
	return c
}

// config has the pass keep a model before each midnight, and before some other hours.
func (p *roomPass) config(model *detect.Model, hours ...int) pipeline.Config {
	p.before = map[int]*detect.Model{}
	c := continuous(model)
	c.AfterClip = func(clip archive.Clip, detector *detect.Detector) {
		next := p.hourOf(clip) + 1
		if next%24 == 0 || slices.Contains(hours, next%24) {
			p.before[next] = detector.Model()
		}
	}
	return c
}

// roomTraining is the one pass over the training days that all the room's figures share.
func (d *Data) roomTraining(ctx context.Context) (*roomPass, error) {
	return share(d, "room training", func() (*roomPass, error) {
		hours, err := d.roomHours()
		if err != nil {
			return nil, err
		}
		p := &roomPass{roomHours: hours}
		model, records, err := d.train(ctx, hours.days(0, trainingDays), p.config(nil))
		if err != nil {
			return nil, err
		}
		p.trained, p.record = model, records[0]
		return p, nil
	})
}

// roomQuiet is the pass over the quiet day, from the trained model.
func (d *Data) roomQuiet(ctx context.Context, sensitivity float64) (*roomPass, error) {
	training, err := d.roomTraining(ctx)
	if err != nil {
		return nil, err
	}
	return share(d, fmt.Sprint("quiet room at ", sensitivity), func() (*roomPass, error) {
		p := &roomPass{roomHours: training.roomHours}
		c := p.config(training.trained, arrivalHours...)
		c.Settings.Sensitivity = sensitivity
		records, err := d.replay(ctx, p.days(quietDay, 1), c)
		if err != nil {
			return nil, err
		}
		p.record = records[0]
		return p, nil
	})
}

// refitted ends a model that was kept on the way as training ends one.
func (d *Data) refitted(ctx context.Context, model *detect.Model) (*detect.Model, error) {
	defer d.takeCore()()
	detector, err := d.newDetector(model, model.Grid())
	if err != nil {
		return nil, err
	}
	defer detector.Close()
	if err := detector.Refit(ctx); err != nil {
		return nil, err
	}
	return detector.Model(), nil
}

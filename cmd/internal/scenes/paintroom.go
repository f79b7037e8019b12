package scenes

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// A trial in the room resumes from a model at the start of an hour. The change comes after
	// trialLead, and the rest of trialLength shows whether it is said again.
	trialLead    = time.Minute
	timeAllowed  = 3 * time.Minute
	trialLength  = 7 * time.Minute
	thingsAtOnce = 3
)

var (
	// arrivalHours are of the quiet day.
	arrivalHours = []int{2, 5, 9, 11, 13, 15, 20, 22}
	// removalHours count from the midnight after which the things were first painted.
	removalHours = []int{25, 28, 34, 36}

	errNoPlace = errors.New("there is no place in the room where a painted thing would show")
)

// RoomArrivals paints things into the quiet day, one at a time, each with all that was learned by then.
func (d *Data) RoomArrivals(ctx context.Context) (Trials, error) {
	quiet, err := d.roomQuiet(ctx, detect.DefaultSettings().Sensitivity)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(1, 22))
	var trials Trials
	for _, hourOfDay := range arrivalHours {
		hour := 24*quietDay + hourOfDay
		f, err := d.trialFootage(ctx, quiet.roomHours, hour)
		if err != nil {
			return nil, err
		}
		for range thingsAtOnce {
			t, ok := placeThing(rng, nil, f.picture(f.indexAfter(trialLead)))
			if !ok {
				return nil, errNoPlace
			}
			trial, err := d.tryInRoom(ctx, quiet.before[hour], f, Trial{thing: t})
			if err != nil {
				return nil, err
			}
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

// RoomRemovals paints things into the room for over a day, and then takes out one at a time. They are
// there from the first frame of a cold start, or else arrive once two days have been learned.
func (d *Data) RoomRemovals(ctx context.Context, alwaysThere bool) (Trials, error) {
	hours, err := d.roomHours()
	if err != nil {
		return nil, err
	}
	s := roomStay{roomHours: hours}
	if !alwaysThere {
		training, err := d.roomTraining(ctx)
		if err != nil {
			return nil, err
		}
		s.firstHour = 2 * 24
		s.model = training.before[s.firstHour]
	}
	if err := d.planStay(ctx, &s); err != nil {
		return nil, err
	}
	before, err := d.learnStay(ctx, &s)
	if err != nil {
		return nil, err
	}
	var trials Trials
	for n, hour := range removalHours {
		for i, t := range s.things {
			others := slices.Delete(slices.Clone(s.things), i, i+1)
			trial, err := d.tryInRoom(ctx, before[hour], s.excerpts[n], Trial{IsRemoval: true, thing: t}, others...)
			if err != nil {
				return nil, err
			}
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

// A roomStay is a pass in which some things stand in the room.
type roomStay struct {
	roomHours
	// model is what has been learned by firstHour, or nil.
	firstHour int
	model     *detect.Model
	things    []thing
	// excerpts has the footage of each of removalHours.
	excerpts []footage
}

// planStay chooses things that show at each of the hours at which they are to be removed.
func (d *Data) planStay(ctx context.Context, s *roomStay) error {
	var pictures []*image.Gray
	for _, hour := range removalHours {
		f, err := d.trialFootage(ctx, s.roomHours, s.firstHour+hour)
		if err != nil {
			return err
		}
		s.excerpts = append(s.excerpts, f)
		pictures = append(pictures, f.picture(f.indexAfter(trialLead)))
	}
	rng := rand.New(rand.NewPCG(uint64(s.firstHour), 22))
	for n := range thingsAtOnce {
		t, ok := placeThing(rng, s.things, pictures...)
		if !ok {
			return errNoPlace
		}
		if s.model != nil {
			t.from = s.start.Add(time.Duration(s.firstHour)*time.Hour + time.Duration(n+1)*15*time.Minute)
		}
		s.things = append(s.things, t)
	}
	return nil
}

// learnStay returns what has been learned, with the things there, before each of removalHours.
func (d *Data) learnStay(ctx context.Context, s *roomStay) (map[int]*detect.Model, error) {
	defer d.takeCore()()
	brush := painter{grid: s.excerpts[0].grid, things: s.things}
	detector, err := d.newDetector(s.model, brush.grid)
	if err != nil {
		return nil, err
	}
	defer detector.Close()
	var decoder capture.Decoder
	defer decoder.Close()

	before := map[int]*detect.Model{}
	var frame detect.Frame
	for _, clip := range s.between(s.firstHour, s.firstHour+slices.Max(removalHours)) {
		start := clip.StartTime(time.UTC)
		for f, err := range decoder.Frames(ctx, capture.SourceOf(clip), capture.Options{}) {
			if err != nil {
				return nil, err
			}
			clock := start.Add(f.Time)
			if len(f.Pix) == 0 || !clock.After(frame.Clock) {
				continue // a clip may overlap the one before
			}
			frame = detect.Frame{Pix: f.Pix, Number: frame.Number + 1, Time: clock.Sub(s.start), Clock: clock}
			if _, err := detector.Process(brush.paint(frame)); err != nil {
				return nil, err
			}
		}
		if next := s.hourOf(clip) + 1 - s.firstHour; slices.Contains(removalHours, next) {
			before[next] = detector.Model()
		}
	}
	return before, nil
}

func (d *Data) trialFootage(ctx context.Context, hours roomHours, hour int) (footage, error) {
	clip, err := hours.at(hour)
	if err != nil {
		return footage{}, err
	}
	return d.decode(ctx, clip, capture.Options{Until: trialLength})
}

// tryInRoom brings or takes a trial's thing, while some others stay.
func (d *Data) tryInRoom(ctx context.Context, model *detect.Model, f footage, t Trial, others ...thing) (Trial, error) {
	change := f.indexAfter(trialLead)
	t.At = f.frames[change].Clock
	t.frame = change + 1
	t.deadline = f.indexAfter(trialLead + timeAllowed)
	t.end = len(f.frames)
	if t.IsRemoval {
		t.thing.until = t.At
	} else {
		t.thing.from = t.At
	}
	r, err := d.watch(ctx, model, f, append(others, t.thing)...)
	if err != nil {
		return Trial{}, err
	}
	t.judge(r.events)
	return t, nil
}

package scenes

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
)

// leadFrames allows for labels that wait until an anomaly is plain: two seconds of the UMN clips.
const leadFrames = 60

// Labelled are the figures of clips whose anomalies are labelled, as oddcam eval gives them.
type Labelled struct {
	// AUC pools the frames. It is NaN unless some of both kinds were scored.
	AUC float64
	// An anomaly is caught if an event shares a frame with it. An event that shares none with any is false.
	Anomalies, Caught, FalseEvents int
	// Early counts the events that are not false, but began over leadFrames before their anomaly.
	Early int
	// Missed names the anomalies that were not caught.
	Missed []string
	Events []Event
}

// A Training is a way to learn a model. The zero value is the usual one.
type Training struct {
	// Folder is the data set's own to learn from, if not Train.
	Folder  string
	Dirty   bool
	Without detect.Part
}

// Trained learns from a data set, and scores its Test folder.
func (d *Data) Trained(ctx context.Context, name string, how Training) (Labelled, error) {
	model, err := d.modelOf(ctx, name, how)
	if err != nil {
		return Labelled{}, err
	}
	clips, labels, err := d.labelledClips(name + "/Test")
	if err != nil {
		return Labelled{}, err
	}
	records, err := d.replay(ctx, clips, config(model))
	if err != nil {
		return Labelled{}, err
	}
	return tallyClips(clips, records, labels, false), nil
}

// HeldOut learns from the first half of a data set's training clips, and returns the events of the rest.
func (d *Data) HeldOut(ctx context.Context, name string) (events []Event, _ error) {
	clips, err := d.clips(name + "/Train")
	if err != nil {
		return nil, err
	}
	model, _, err := d.train(ctx, clips[:len(clips)/2], config(nil))
	if err != nil {
		return nil, err
	}
	records, err := d.replay(ctx, clips[len(clips)/2:], config(model))
	for _, r := range records {
		events = append(events, r.events...)
	}
	return events, err
}

// Cold starts on each of a folder's clips with no model. The warm-up is not scored.
func (d *Data) Cold(ctx context.Context, folder string, warmup time.Duration) (Labelled, error) {
	clips, labels, err := d.labelledClips(folder)
	if err != nil {
		return Labelled{}, err
	}
	c := config(nil)
	c.Settings.Warmup = warmup
	var records []*record
	for clip := range slices.Chunk(clips, 1) {
		own, err := d.replay(ctx, clip, c)
		if err != nil {
			return Labelled{}, err
		}
		records = append(records, own...)
	}
	return tallyClips(clips, records, labels, true), nil
}

// Calm returns the events of a cold start on a clip in which nothing is unusual, and how often
// its state changed after the warm-up.
func (d *Data) Calm(ctx context.Context, clip string) (events []Event, changes int, _ error) {
	f, err := d.footageOf(ctx, clip)
	if err != nil {
		return nil, 0, err
	}
	r, err := d.watch(ctx, nil, f)
	if err != nil {
		return nil, 0, err
	}
	for _, times := range r.entered {
		changes += times
	}
	return r.events, changes - 2, nil
}

// HallAtSpeed learns from the first half of the hall, and returns the events of the second at so many times its speed.
func (d *Data) HallAtSpeed(ctx context.Context, speed int) ([]Event, error) {
	f, err := d.footageOf(ctx, "hall.mp4")
	if err != nil {
		return nil, err
	}
	half := len(f.frames) / 2
	first, err := footage{grid: f.grid, frames: f.frames[:half]}.learn(ctx)
	if err != nil {
		return nil, err
	}
	r, err := d.watch(ctx, first.Model(), retimed(f.grid, f.pictures(half, speed)))
	if err != nil {
		return nil, err
	}
	return r.events, nil
}

func (d *Data) labelledClips(folder string) ([]archive.Clip, eval.Labels, error) {
	clips, err := d.clips(folder)
	if err != nil {
		return nil, nil, err
	}
	path := filepath.Join(d.path(folder), "labels.csv")
	if ucsd, _ := filepath.Glob(filepath.Join(d.path(folder), "[^.]*.m")); len(ucsd) > 0 {
		path = ucsd[0]
	}
	labels, err := readLabels(path)
	return clips, labels, err
}

func tallyClips(clips []archive.Clip, records []*record, labels eval.Labels, isCold bool) Labelled {
	var l Labelled
	var frames eval.Trials
	for i, r := range records {
		anomalies, _ := labels.Of(clips[i].Name)
		for n, score := range r.scores {
			if !isCold || !r.learning[n] {
				frames.Add(float64(score), anomalies.Contains(n+1))
			}
		}
		l.add(clips[i].Name, r, anomalies)
	}
	l.AUC = auc(&frames)
	return l
}

// add counts one clip's events.
func (l *Labelled) add(clip string, r *record, anomalies eval.Spans) {
	raised := r.spans()
	for _, anomaly := range anomalies {
		if raised.Overlapping(eval.Spans{anomaly}) == 0 {
			l.Missed = append(l.Missed, fmt.Sprintf("%s  frames %d-%d", clip, anomaly.First, anomaly.Last))
		}
	}
	l.Early += count(raised, func(event eval.Span) bool {
		start := eval.Spans{{First: event.First, Last: event.First + leadFrames}}
		return anomalies.Overlapping(eval.Spans{event}) > 0 && anomalies.Overlapping(start) == 0
	})
	l.Anomalies += len(anomalies)
	l.Caught += anomalies.Overlapping(raised)
	l.FalseEvents += len(raised) - raised.Overlapping(anomalies)
	l.Events = append(l.Events, r.events...)
}

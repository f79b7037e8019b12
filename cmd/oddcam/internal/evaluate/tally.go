package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/model/eval"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// maxThumbnails keeps a report to about 10 MB.
const maxThumbnails = 300

// A Tally follows a replay of a data set's test clips, and sums it up.
type Tally struct {
	set *Dataset
	log *slog.Logger
	// cold leaves the frames of a warm-up out.
	cold bool

	result        Result
	grid          core.Grid
	masks         map[int]string
	frames, pixel eval.Trials
	regions       eval.Regions
	snapshots     map[string][]byte
	thumbnails    int
}

// Tally returns one for a replay with the given config.
func (d *Dataset) Tally(config pipeline.Config) *Tally {
	return &Tally{set: d, log: config.Log, cold: config.Model == nil, result: Result{name: d.name}, snapshots: map[string][]byte{}}
}

// Score replays each test clip apart from the others.
func (d *Dataset) Score(ctx context.Context, config pipeline.Config, progress pipeline.Observer) (*Result, error) {
	if stray := d.strayLabels(); len(stray) > 0 {
		config.Log.Warn("labels of clips that are not here", "file", d.LabelsPath, "clips", len(stray), "first", stray[0])
	}
	t, batches := d.Tally(config), [][]capture.Clip{d.Test}
	if t.cold {
		batches = slices.Collect(slices.Chunk(d.Test, 1)) // or each would learn from the last
	}
	config.Sink = func(m alert.Message) error { t.Note(m); return nil }
	for _, clips := range batches {
		err := pipeline.Replay(ctx, clips, config, func(clip capture.Clip, f *capture.Frame, r *detect.Result) error {
			return cmp.Or(t.Observe(clip, f, r), progress(clip, f, r))
		})
		if pipeline.IsDamage(err) {
			config.Log.Warn(err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	result, err := t.Result()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.name, err)
	}
	return result, nil
}

func (t *Tally) clip() *ClipResult { return &t.result.Clips[len(t.result.Clips)-1] }

// latestNamed finds an event's clip, which in a continuous replay it may have outlasted.
func (t *Tally) latestNamed(name string) *ClipResult {
	for i := range slices.Backward(t.result.Clips) {
		if t.result.Clips[i].Clip == name {
			return &t.result.Clips[i]
		}
	}
	return t.clip()
}

// Note takes in a message.
func (t *Tally) Note(m alert.Message) {
	a := m.Anomaly
	if a == nil {
		return
	}
	if m.Attached.Snapshot != nil && t.thumbnails < maxThumbnails {
		t.snapshots[a.EventID] = m.Attached.Snapshot
	}
	if m.Type == alert.AnomalyEnded {
		began := t.latestNamed(a.Clip)
		began.events = append(began.events, event{*a, t.snapshots[a.EventID]})
		t.thumbnails++
		delete(t.snapshots, a.EventID)
	}
}

// Observe takes in a frame. It is a [pipeline.Observer].
func (t *Tally) Observe(clip capture.Clip, f *capture.Frame, r *detect.Result) (err error) {
	if f.Number == 1 {
		labelled, ok := t.set.anomalies(clip)
		if !ok && t.set.labels != nil {
			t.log.Warn("no labels: taken for normal", "clip", clip.Name)
		}
		t.result.Clips = append(t.result.Clips, ClipResult{Clip: clip.Name, labelled: labelled})
		t.regions.Cut()
		if t.masks, err = findMasks(clip); err != nil {
			return err
		}
	}
	t.clip().scores = append(t.clip().scores, r.Score)
	if t.set.labels == nil || (t.cold && r.State == detect.Learning) {
		return nil
	}
	t.frames.Add(float64(r.Score), t.clip().labelled.Contains(f.Number))
	t.grid = cmp.Or(f.Grid, t.grid)
	if t.masks[f.Number] == "" || t.grid.Cells() == 0 {
		return nil
	}
	mask, err := capture.ReadImage(t.masks[f.Number])
	if err != nil {
		return err
	}
	t.pixel.Add(eval.PixelScore(t.grid, r.Blocks, mask))
	t.regions.Add(t.grid, r.Blocks, mask)
	return nil
}

// Result ends the tally. An error says why the result has no curve; the rest of
// it stands.
func (t *Tally) Result() (_ *Result, err error) {
	r := &t.result
	for i := range r.Clips {
		c := &r.Clips[i]
		var raised eval.Spans
		for _, e := range c.events {
			raised = append(raised, eval.Span{First: e.FirstFrame, Last: e.LastFrame})
		}
		c.Anomalies = len(c.labelled)
		c.Caught = c.labelled.Overlapping(raised)
		c.FalseEvents = len(raised) - raised.Overlapping(c.labelled)
		r.Anomalies += c.Anomalies
		r.Caught += c.Caught
		r.FalseEvents += c.FalseEvents
	}
	r.labelled = t.set.labels != nil
	if !r.labelled {
		return r, errors.New("no labels were found beside the clips, or given with --labels")
	}
	if t.frames.Len() == 0 {
		return r, errors.New("every clip ended during its warm-up: give a Train folder, --model or a shorter --warmup")
	}
	if r.roc, err = t.frames.ROC(); err != nil {
		return r, err
	}
	r.Frames = t.frames.Len()
	r.AUC = r.roc.AUC()
	r.EER = r.roc.EER()
	if roc, err := t.pixel.ROC(); err == nil {
		r.Pixel = &PixelResult{Frames: t.pixel.Len(), AUC: roc.AUC(), EER: roc.EER()}
		r.Pixel.RBDC, r.Pixel.TBDC = t.regions.Criteria()
	}
	return r, nil
}

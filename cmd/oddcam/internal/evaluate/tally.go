package evaluate

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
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
	frames, pixel eval.Trials
	regions       eval.Regions
	snapshots     map[string][]byte
	thumbnails    int

	// mask is the last that was read of the present clip's.
	mask      mask
	nextMask  func() (mask, error, bool)
	stopMasks func()
}

// Tally returns one for a replay with the given config.
func (d *Dataset) Tally(config pipeline.Config) *Tally {
	if stray := d.strayLabels(); len(stray) > 0 && len(d.tests()) > 1 {
		config.Log.Warn("labels of clips that are not here", "file", d.LabelsPath, "clips", len(stray), "first", stray[0])
	}
	return &Tally{
		set: d, log: config.Log, cold: config.Model == nil, snapshots: map[string][]byte{}, stopMasks: func() {},
		result: Result{name: d.name, dated: config.Continuous},
	}
}

// Score replays each of some clips apart from the others.
func (t *Tally) Score(
	ctx context.Context, clips []archive.Clip, config pipeline.Config, observe pipeline.Observer,
) error {
	t.cold = config.Model == nil
	batches := [][]archive.Clip{clips}
	if t.cold {
		batches = slices.Collect(slices.Chunk(clips, 1)) // or each would learn from the last
	}
	config.Sink = func(m alert.Message) error { t.Note(m); return nil }
	for _, clips := range batches {
		err := pipeline.Replay(ctx, clips, config, func(clip archive.Clip, f *capture.Frame, r *detect.Result) error {
			if err := t.Observe(clip, f, r); err != nil {
				return err
			}
			return observe(clip, f, r)
		})
		if pipeline.IsDamage(err) {
			t.log.Warn(err.Error())
			t.NoteDamage(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// NoteDamage has the report name the files that broke off.
func (t *Tally) NoteDamage(err error) { t.result.damage = errors.Join(t.result.damage, err) }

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
		began.events = append(began.events, event{Anomaly: *a, Snapshot: t.snapshots[a.EventID]})
		t.thumbnails++
		delete(t.snapshots, a.EventID)
	}
}

// Observe takes in a frame. It is a [pipeline.Observer].
func (t *Tally) Observe(clip archive.Clip, f *capture.Frame, r *detect.Result) error {
	if f.First {
		t.begin(clip)
	}
	c := t.clip()
	c.add(f, r)
	if t.set.labels == nil || (t.cold && r.State == detect.Learning) {
		return nil
	}
	t.frames.Add(float64(r.Score), c.labelled.Contains(f.Number))
	c.frames.Add(float64(r.Score), c.labelled.Contains(f.Number))
	t.grid = cmp.Or(f.Grid, t.grid)
	for t.mask.frame < f.Number {
		next, err, more := t.nextMask()
		if !more || err != nil {
			return err
		}
		t.mask = next
	}
	if t.mask.frame == f.Number && t.grid.Cells() > 0 {
		t.pixel.Add(eval.PixelScore(t.grid, r.Blocks, t.mask.image))
		t.regions.Add(t.grid, r.Blocks, t.mask.image)
	}
	return nil
}

func (t *Tally) begin(clip archive.Clip) {
	labelled, ok := t.set.anomalies(clip)
	if !ok && t.set.labels != nil {
		t.log.Warn("no labels: taken for normal", "clip", clip.Name)
	}
	t.result.Clips = append(t.result.Clips, ClipResult{Clip: clip.Name, labelled: labelled})
	t.regions.Cut()
	t.stopMasks()
	t.mask = mask{}
	t.nextMask, t.stopMasks = iter.Pull2(t.set.masks(clip))
}

// Result ends the tally. An error says why the result has no curve; the rest of
// it stands.
func (t *Tally) Result() (_ *Result, err error) {
	t.stopMasks()
	r := &t.result
	var aucs []float64
	for i := range r.Clips {
		c := &r.Clips[i]
		c.finish()
		r.Anomalies += c.Anomalies
		r.Caught += c.Caught
		r.FalseEvents += c.FalseEvents
		if c.AUC != nil {
			aucs = append(aucs, *c.AUC)
		}
		if past := slices.IndexFunc(c.labelled, func(s eval.Span) bool { return s.Last > len(c.scores) }); past >= 0 {
			t.log.Warn("a label runs past its clip's end", "file", t.set.LabelsPath, "clip", c.Clip, "label",
				c.labelled[past].Last, "frames", len(c.scores))
		}
	}
	r.labelled = t.set.labels != nil
	if !r.labelled {
		return r, errors.New("no labels were found beside the clips, or given with --labels")
	}
	if t.frames.Len() == 0 {
		return r, errors.New("every clip ended during its warm-up: give a Train folder, --model or a shorter --warmup")
	}
	r.roc, err = t.frames.ROC()
	if err != nil {
		return r, err
	}
	r.Frames = t.frames.Len()
	r.AUC = r.roc.AUC()
	r.EER = r.roc.EER()
	r.MacroClips = len(aucs)
	if r.MacroClips > 0 {
		r.MacroAUC = new(stat.Mean(aucs, nil))
	}
	if roc, err := t.pixel.ROC(); err == nil {
		r.Pixel = &PixelResult{Frames: t.pixel.Len(), AUC: roc.AUC(), EER: roc.EER()}
		r.Pixel.RBDC, r.Pixel.TBDC = t.regions.Criteria()
		r.Pixel.TrapezoidRBDC, r.Pixel.TrapezoidTBDC = t.regions.TrapezoidCriteria()
	}
	return r, nil
}

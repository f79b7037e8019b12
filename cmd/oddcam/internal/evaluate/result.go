package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/model/eval"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// A Result pools all the test clips.
type Result struct {
	Frames int     `json:"frames"`
	AUC    float64 `json:"auc"`
	EER    float64 `json:"eer"`
	// Pixel is nil without masks.
	Pixel *PixelResult `json:"pixel_level,omitempty"`
	// An anomaly is caught if an event shares a frame with it. An event that
	// shares none with any is false.
	Anomalies   int          `json:"anomalies"`
	Caught      int          `json:"events_caught"`
	FalseEvents int          `json:"false_events"`
	Clips       []ClipResult `json:"clips"`

	name string
	roc  eval.ROC
}

// A PixelResult measures by the 40% criterion, on the frames that have masks.
type PixelResult struct {
	Frames int     `json:"frames"`
	AUC    float64 `json:"auc"`
	EER    float64 `json:"eer"`
}

// A ClipResult counts the events of one clip.
type ClipResult struct {
	Clip        string `json:"clip"`
	Anomalies   int    `json:"anomalies"`
	Caught      int    `json:"events_caught"`
	FalseEvents int    `json:"false_events"`

	labelled eval.Spans
	scores   []float32
}

func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "frame level   AUC %.4f, EER %.1f%%, over %d frames of %d clips\n", r.AUC, 100*r.EER, r.Frames, len(r.Clips))
	if p := r.Pixel; p != nil {
		fmt.Fprintf(&text, "pixel level   AUC %.4f, EER %.1f%%, over %d frames with masks\n", p.AUC, 100*p.EER, p.Frames)
	}
	fmt.Fprintf(&text, "events caught %d of %d\nfalse events  %d", r.Caught, r.Anomalies, r.FalseEvents)
	return text.String()
}

// scoring is the state of one pass over the test clips.
type scoring struct {
	cold          bool
	grid          core.Grid
	frames, pixel eval.Trials
}

// Score replays each test clip apart from the others. With no model, the frames
// of a clip's warm-up are left out.
func (d *Dataset) Score(ctx context.Context, config pipeline.Config, progress pipeline.Observer) (*Result, error) {
	r, s := &Result{name: d.dir}, &scoring{cold: config.Model == nil}
	if stray := d.strayLabels(); len(stray) > 0 {
		config.Log.Warn("labels of clips that are not here", "file", d.LabelsPath, "clips", len(stray), "first", stray[0])
	}
	batches := [][]capture.Clip{d.Test}
	if s.cold {
		batches = slices.Collect(slices.Chunk(d.Test, 1)) // or each would learn from the last
	}

	events := map[string]eval.Spans{}
	config.Sink = func(m alert.Message) error {
		if a := m.Anomaly; m.Type == alert.AnomalyEnded {
			events[a.Clip] = append(events[a.Clip], eval.Span{First: a.FirstFrame, Last: a.LastFrame})
		}
		return nil
	}
	var masks map[int]string
	observe := func(clip capture.Clip, f *capture.Frame, result *detect.Result) (err error) {
		if f.Number == 1 {
			labelled, ok := d.anomalies(clip)
			if !ok {
				config.Log.Warn("no labels: taken for normal", "clip", clip.Name)
			}
			r.Clips = append(r.Clips, ClipResult{Clip: clip.Name, labelled: labelled})
			if masks, err = findMasks(clip); err != nil {
				return err
			}
		}
		return cmp.Or(s.add(&r.Clips[len(r.Clips)-1], f, result, masks[f.Number]), progress(clip, f, result))
	}
	for _, clips := range batches {
		if err := pipeline.Replay(ctx, clips, config, observe); pipeline.IsDamage(err) {
			config.Log.Warn(err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	r.countEvents(events)
	if err := r.measure(s); err != nil {
		return nil, fmt.Errorf("%s: %w", d.dir, err)
	}
	return r, nil
}

func (s *scoring) add(clip *ClipResult, f *capture.Frame, result *detect.Result, maskPath string) error {
	clip.scores = append(clip.scores, result.Score)
	if s.cold && result.State == detect.Learning {
		return nil
	}
	s.frames.Add(float64(result.Score), clip.labelled.Contains(f.Number))
	if s.grid = cmp.Or(f.Grid, s.grid); maskPath == "" || s.grid.Cells() == 0 {
		return nil
	}
	mask, err := capture.ReadImage(maskPath)
	if err != nil {
		return err
	}
	s.pixel.Add(eval.PixelScore(s.grid, result.Blocks, mask))
	return nil
}

func (r *Result) countEvents(events map[string]eval.Spans) {
	for i := range r.Clips {
		c := &r.Clips[i]
		raised := events[c.Clip]
		c.Anomalies, c.Caught, c.FalseEvents = len(c.labelled), c.labelled.Overlapping(raised), len(raised)-raised.Overlapping(c.labelled)
		r.Anomalies, r.Caught, r.FalseEvents = r.Anomalies+c.Anomalies, r.Caught+c.Caught, r.FalseEvents+c.FalseEvents
	}
}

func (r *Result) measure(s *scoring) (err error) {
	if s.frames.Len() == 0 {
		return errors.New("every clip ended during its warm-up: give a Train folder, --model or a shorter --warmup")
	}
	if r.roc, err = s.frames.ROC(); err != nil {
		return err
	}
	r.Frames, r.AUC, r.EER = s.frames.Len(), r.roc.AUC(), r.roc.EER()
	if roc, err := s.pixel.ROC(); err == nil {
		r.Pixel = &PixelResult{s.pixel.Len(), roc.AUC(), roc.EER()}
	}
	return nil
}

package scenes

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// A recorder follows a pipeline. It has one record of continuous clips, and otherwise one of each.
type recorder struct {
	config  pipeline.Config
	records []*record
	// zero is when the stream's time was zero.
	zero time.Time
}

func (r *recorder) observe(clip archive.Clip, f *capture.Frame, result *detect.Result) error {
	if f.First && (r.records == nil || !r.config.Continuous) {
		r.records = append(r.records, newRecord())
	}
	var clock time.Time
	if r.config.Continuous {
		clock = r.clock(clip, f)
	}
	r.records[len(r.records)-1].add(result, len(f.Pix) > 0, clip.Name, clock)
	return nil
}

func (r *recorder) clock(clip archive.Clip, f *capture.Frame) time.Time {
	if !r.config.Start.IsZero() {
		return r.config.Start.Add(f.Time)
	}
	if f.First {
		r.zero = clip.StartTime(time.UTC).Add(-f.Time)
	}
	return r.zero.Add(f.Time)
}

// replay is oddcam's command of that name.
func (d *Data) replay(ctx context.Context, clips []archive.Clip, c pipeline.Config) ([]*record, error) {
	defer d.takeCore()()
	c.Network = d.network
	r := recorder{config: c}
	err := pipeline.Replay(ctx, clips, c, r.observe)
	return r.records, err
}

// train is oddcam's command of that name.
func (d *Data) train(ctx context.Context, clips []archive.Clip, c pipeline.Config) (*detect.Model, []*record, error) {
	defer d.takeCore()()
	c.Network = d.network
	r := recorder{config: c}
	model, err := pipeline.Train(ctx, clips, c, r.observe)
	return model, r.records, err
}

// modelOf trains on a data set of separate clips.
func (d *Data) modelOf(ctx context.Context, name string, how Training) (*detect.Model, error) {
	return share(d, fmt.Sprint("model of ", name, how), func() (*detect.Model, error) {
		clips, err := d.clips(name + "/" + cmp.Or(how.Folder, "Train"))
		if err != nil {
			return nil, err
		}
		c := config(nil)
		c.Dirty, c.Settings.Recipe.Without = how.Dirty, how.Without
		model, _, err := d.train(ctx, clips, c)
		return model, err
	})
}

package scenes

import (
	"context"
	"image"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// Footage is a recording in memory. A frame that is skipped or unreadable has no pixels.
type footage struct {
	grid   core.Grid
	frames []detect.Frame
	// isArmed says how it is to be watched.
	isArmed bool
}

// decode reads one clip, whose frames have a clock if its name has a time.
func (d *Data) decode(ctx context.Context, clip archive.Clip, options capture.Options) (footage, error) {
	defer d.takeCore()()
	var decoder capture.Decoder
	defer decoder.Close()
	options.TimeZone = time.UTC
	start := clip.StartTime(time.UTC)
	var all footage
	for f, err := range decoder.Frames(ctx, capture.SourceOf(clip), options) {
		if err != nil {
			return footage{}, err
		}
		frame := detect.Frame{Number: f.Number, Time: f.Time, Damaged: f.Damage != ""}
		if len(f.Pix) > 0 {
			all.grid = f.Grid
			frame.Pix = slices.Clone(f.Pix)
		}
		if !start.IsZero() {
			frame.Clock = start.Add(f.Time)
		}
		all.frames = append(all.frames, frame)
	}
	return all, nil
}

// footageOf decodes the clip at a path once.
func (d *Data) footageOf(ctx context.Context, name string) (footage, error) {
	return share(d, "footage of "+name, func() (footage, error) {
		clips, err := d.clips(name)
		if err != nil {
			return footage{}, err
		}
		return d.decode(ctx, clips[0], capture.Options{})
	})
}

// indexAfter returns that of the first frame at a time in the stream, or later.
func (f footage) indexAfter(t time.Duration) int {
	return sort.Search(len(f.frames), func(i int) bool { return f.frames[i].Time >= t })
}

// picture returns the i-th frame, without copying.
func (f footage) picture(i int) *image.Gray { return grey(f.frames[i].Pix, f.grid) }

func grey(pix []uint8, grid core.Grid) *image.Gray {
	return &image.Gray{Pix: pix, Stride: grid.Size().X, Rect: image.Rectangle{Max: grid.Size()}}
}

// painted yields the frames with some things in them. Each is valid until the next.
func (f footage) painted(things []thing) iter.Seq[detect.Frame] {
	return func(yield func(detect.Frame) bool) {
		brush := painter{grid: f.grid, things: things}
		for _, frame := range f.frames {
			if !yield(brush.paint(frame)) {
				return
			}
		}
	}
}

// newDetector starts from a model or, if that is nil, from cold.
func (d *Data) newDetector(model *detect.Model, grid core.Grid) (detector *detect.Detector, err error) {
	if model == nil {
		detector, err = detect.New(grid, detect.DefaultSettings())
	} else {
		detector, err = detect.Resume(model, detect.DefaultSettings())
	}
	if err == nil {
		detector.Use(d.network)
	}
	return detector, err
}

// watch runs a new detector over footage, with some things painted into it.
func (d *Data) watch(ctx context.Context, model *detect.Model, f footage, things ...thing) (*record, error) {
	defer d.takeCore()()
	detector, err := d.newDetector(model, f.grid)
	if err != nil {
		return nil, err
	}
	defer detector.Close()
	settings := detect.DefaultSettings()
	settings.Armed = f.isArmed
	if err := detector.Adjust(settings); err != nil {
		return nil, err
	}
	r, result := newRecord(), new(detect.Result)
	for frame := range f.painted(things) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if frame.Pix != nil {
			result, err = detector.Process(frame)
		}
		if err != nil {
			return nil, err
		}
		r.add(result, frame.Pix != nil, "", frame.Clock)
	}
	return r, nil
}

// retimed returns some pictures as footage at ten frames a second.
func retimed(grid core.Grid, pictures [][]uint8) footage {
	f := footage{grid: grid}
	for i, pix := range pictures {
		f.frames = append(f.frames, detect.Frame{Pix: pix, Number: i + 1, Time: time.Duration(i) * detect.Interval})
	}
	return f
}

// pictures returns one in so many of the footage's, from a frame on.
func (f footage) pictures(from, step int) (pictures [][]uint8) {
	for i := from; i < len(f.frames); i += step {
		pictures = append(pictures, f.frames[i].Pix)
	}
	return pictures
}

// learn takes all of some footage for normal.
func (f footage) learn(ctx context.Context) (*detect.Detector, error) {
	settings := detect.DefaultSettings()
	settings.Warmup = time.Hour
	d, err := detect.New(f.grid, settings)
	for i := 0; err == nil && i < len(f.frames); i++ {
		_, err = d.Process(f.frames[i])
	}
	if err == nil {
		err = d.Refit(ctx)
	}
	return d, err
}

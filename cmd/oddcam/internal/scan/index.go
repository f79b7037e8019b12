package scan

import (
	"cmp"
	"context"
	"image"
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	indexName = "index"
	// The index has a picture of indexPixels about each indexPeriod.
	indexPixels, indexPeriod = 12_000, 30 * time.Second
	// Footage that would have fewer than leastIndexed has one each shortPeriod.
	leastIndexed, shortPeriod = 120, 2 * time.Second
)

// An entry is what the index has of one file. It serves any region.
type entry struct {
	Size    image.Point
	Length  time.Duration
	Created time.Time
	Damage  string
	View    thumbnail
	// Pictures are grey, and of PictureSize.
	Pictures    []thumbnail
	PictureSize image.Point
}

func (e *entry) picture(i int) *image.Gray {
	return &image.Gray{Pix: e.Pictures[i].Pix, Stride: e.PictureSize.X, Rect: image.Rectangle{Max: e.PictureSize}}
}

func (s *scanner) entryKey(f *file, period time.Duration) string {
	return keyOf(f.key(), period, s.FPS, s.TimeZone.String())
}

// thin spares the opening of files that are far shorter than the index's period, as Frigate's are. The
// first of each period stands in for those whose lengths the next one's name gives.
func (s *scanner) thin(files []*file) {
	starts := make([]time.Time, len(files))
	for i, f := range files {
		starts[i] = f.StartTime(s.TimeZone)
	}
	for i := 1; i < len(files)-1 && s.Start.IsZero() && s.FPS == 0; i++ {
		f, before, length := files[i], files[i-1], starts[i+1].Sub(starts[i])
		isOfOneCamera := before.camera == f.camera && files[i+1].camera == f.camera
		isInPeriod := starts[i].Truncate(indexPeriod).Equal(starts[i-1].Truncate(indexPeriod))
		if isOfOneCamera && isInPeriod && length > 0 && length < indexPeriod {
			f.standIn, f.length = cmp.Or(before.standIn, before), length
			s.date(f, time.Time{})
		}
	}
}

func (f *file) hasStandIn() bool { return f.standIn != nil }

// indexEach returns a way to open a file that adds it to the index, unless it is there.
func (s *scanner) indexEach(period time.Duration) func(context.Context, *capture.Decoder, *file) error {
	return func(ctx context.Context, decoder *capture.Decoder, f *file) error {
		e, key := new(entry), s.entryKey(f, period)
		if s.index.load(key, e) != nil {
			e = s.measure(ctx, decoder, f, period)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := s.index.save(key, e); err != nil {
				return err
			}
		}
		f.size, f.length = e.Size, e.Length
		f.view, f.damage = e.View, e.Damage
		f.indexed, f.standIn = len(e.Pictures), nil
		s.date(f, e.Created)
		return nil
	}
}

// measure decodes only key frames, unless those are too few.
func (s *scanner) measure(ctx context.Context, decoder *capture.Decoder, f *file, period time.Duration) *entry {
	options := capture.Options{FPS: s.FPS, TimeZone: s.TimeZone, KeyFramesEach: period}
	e := sampleFile(ctx, decoder, f, options, period)
	if e.Length > 3*period*time.Duration(len(e.Pictures)) && !f.info.IsDir() {
		options.KeyFramesEach = 0
		return sampleFile(ctx, decoder, f, options, period)
	}
	return e
}

func sampleFile(
	ctx context.Context, decoder *capture.Decoder, f *file, options capture.Options, period time.Duration,
) *entry {
	e := new(entry)
	var due time.Duration
	for frame, err := range decoder.Frames(ctx, capture.SourceOf(f.Clip), options) {
		if err != nil {
			e.Damage = err.Error()
			break
		}
		e.Created = cmp.Or(e.Created, frame.Created)
		e.Length = frame.Time + frame.Period
		if options.KeyFramesEach > 0 && !frame.Still {
			e.Length = max(e.Length, time.Duration(frame.Total)*frame.Period)
		}
		if len(frame.Pix) > 0 && (frame.Time >= due || frame.Still) {
			e.add(frame)
			due = frame.Time + period*9/10
		}
	}
	if len(e.Pictures) == 0 {
		e.Damage = cmp.Or(e.Damage, f.Path+": it has no picture")
	}
	return e
}

func (e *entry) add(f *capture.Frame) {
	whole := f.Grid.Size()
	if len(e.Pictures) == 0 {
		scale := min(1, math.Sqrt(indexPixels/float64(len(f.Pix))))
		e.PictureSize = image.Pt(int(scale*float64(whole.X)), int(scale*float64(whole.Y)))
		e.Size, e.View = f.Size, thumbnailOf(f)
	}
	e.Pictures = append(e.Pictures, thumbnail{f.Time, shrink(f, e.PictureSize).Pix})
}

func shrink(f *capture.Frame, size image.Point) *image.Gray {
	small := image.NewGray(image.Rectangle{Max: size})
	new(core.Shrinker).Shrink(small, f.Grid.Picture(f.Pix))
	return small
}

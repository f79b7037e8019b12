package scenes

import (
	"context"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// A stage is real footage, split into a model and the frames that follow.
type stage struct {
	model   *detect.Model
	traffic []float32
	frames  [][]uint8
}

// An act is an oval that is painted on a stage for some seconds.
type act struct {
	name           string
	seconds, shade int
	place          func(seconds float64) image.Rectangle
}

const stagedFrames = 450

// newStage learns from all but the last 45 s of some clips.
func newStage(ctx context.Context, clips []archive.Clip) (stage, error) {
	var decoder capture.Decoder
	defer decoder.Close()
	var grid core.Grid
	var frames [][]uint8
	for _, clip := range clips {
		for f, err := range decoder.Frames(ctx, capture.SourceOf(clip), capture.Options{FPS: 10}) {
			if err != nil {
				return stage{}, err
			}
			grid = f.Grid
			frames = append(frames, slices.Clone(f.Pix))
		}
	}
	learned := len(frames) - stagedFrames
	d, err := retimed(grid, frames[:learned]).learn(ctx)
	if err != nil {
		return stage{}, err
	}
	return stage{d.Model(), d.Habits().Traffic, frames[learned:]}, nil
}

// catches paints an act from the third second on, and reports whether an event covers it.
func (s stage) catches(a act) (bool, error) {
	d, err := detect.Resume(s.model, detect.DefaultSettings())
	if err != nil {
		return false, err
	}
	defer d.Close()
	picture := image.NewGray(image.Rectangle{Max: d.Grid().Size()})
	for i, pix := range s.frames[:10*a.seconds+20] {
		copy(picture.Pix, pix)
		var box image.Rectangle
		if i >= 20 {
			box = a.place(float64(i-20) / 10)
			paintOval(picture, box, a.shade)
		}
		r, err := d.Process(detect.Frame{Pix: picture.Pix, Time: time.Duration(i) * detect.Interval})
		if err != nil {
			return false, err
		}
		covers := func(e detect.Event) bool { return slices.ContainsFunc(e.Boxes, box.Overlaps) }
		if slices.ContainsFunc(r.Open, covers) {
			return true, nil
		}
	}
	return false, nil
}

// shadeAgainst returns one that differs from the ground by 60 grey levels.
func (s stage) shadeAgainst(at image.Point) int {
	ground := int(s.frames[0][at.Y*s.model.Grid().Size().X+at.X])
	if ground < 90 {
		return ground + 60
	}
	return ground - 60
}

// paintOval draws one with a coarse pattern.
func paintOval(picture *image.Gray, box image.Rectangle, shade int) {
	visible := box.Intersect(picture.Rect)
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		for x := visible.Min.X; x < visible.Max.X; x++ {
			across, down := x-box.Min.X, y-box.Min.Y
			if math.Hypot(float64(2*across+1)/float64(box.Dx())-1, float64(2*down+1)/float64(box.Dy())-1) < 1.1 {
				picture.Pix[y*picture.Stride+x] = uint8(shade + 9*((across/4+down/5)%3-1))
			}
		}
	}
}

// offPath returns the starts of level walks, of so many cells, where next to nothing has moved.
func (s stage) offPath(cols, rows int) (starts []image.Point) {
	grid := s.model.Grid()
	for cell := range grid.Cells() {
		at := grid.Locate(cell)
		unused := at.X+cols <= grid.Cols && at.Y+rows <= grid.Rows
		for i := 0; unused && i < cols*rows; i++ {
			unused = s.traffic[cell+i/cols*grid.Cols+i%cols] < 0.005
		}
		if unused {
			starts = append(starts, at.Mul(core.BlockSide))
		}
	}
	return starts
}

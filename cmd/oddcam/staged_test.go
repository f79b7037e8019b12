package main

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// A stage is real footage, split into a model and the frames that follow.
type stage struct {
	model   *detect.Model
	traffic []float32
	frames  [][]uint8
}

const stagedFrames = 450

// newStage learns from all but the last 45 s of some clips.
func newStage(t *testing.T, path string, most int) stage {
	clips, err := capture.FindClips(realVideo(t, path))
	require.NoError(t, err)
	var decoder capture.Decoder
	defer decoder.Close()
	var grid core.Grid
	var frames [][]uint8
	for _, clip := range clips[:min(len(clips), most)] {
		for f, err := range decoder.Frames(t.Context(), clip.Source(), capture.Options{FPS: 10}) {
			require.NoError(t, err)
			grid, frames = f.Grid, append(frames, slices.Clone(f.Pix))
		}
	}
	settings := detect.DefaultSettings()
	settings.Warmup = time.Hour
	d, err := detect.New(grid, settings)
	require.NoError(t, err)
	defer d.Close()
	learned := len(frames) - stagedFrames
	for i, pix := range frames[:learned] {
		_, err := d.Process(detect.Frame{Pix: pix, Time: time.Duration(i) * detect.Interval})
		require.NoError(t, err)
	}
	require.NoError(t, d.Refit(t.Context()))
	return stage{d.Model(), d.Habits().Traffic, frames[learned:]}
}

// catches paints something from the third second on, and reports whether an event covers it.
func (s stage) catches(t *testing.T, seconds int, paint func(*image.Gray, float64) image.Rectangle) bool {
	d, err := detect.Resume(s.model, detect.DefaultSettings())
	require.NoError(t, err)
	defer d.Close()
	picture := image.NewGray(image.Rectangle{Max: d.Grid().Size()})
	for i, pix := range s.frames[:10*seconds+20] {
		copy(picture.Pix, pix)
		var box image.Rectangle
		if i >= 20 {
			box = paint(picture, float64(i-20)/10)
		}
		r, err := d.Process(detect.Frame{Pix: picture.Pix, Time: time.Duration(i) * detect.Interval})
		require.NoError(t, err)
		if slices.ContainsFunc(r.Open, func(e detect.Event) bool { return slices.ContainsFunc(e.Boxes, box.Overlaps) }) {
			return true
		}
	}
	return false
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

func TestStagedObjectsAndWalkersAreCaught(t *testing.T) {
	t.Parallel()
	const trials = 12
	var objects, walkers int
	for _, path := range []string{"ped1/Train", "hall.mp4", "background/highway/input.mp4"} {
		s, rng := newStage(t, path, 12), rand.New(rand.NewPCG(1, 1))
		size := s.model.Grid().Size()
		for trial := range trials {
			side := []int{12, 18, 30}[trial%3]
			bag := image.Rect(0, 0, side*5/4, side).Add(image.Pt(rng.IntN(size.X-40), rng.IntN(size.Y-40)))
			shade := s.shadeAgainst(bag.Min.Add(bag.Size().Div(2)))
			if s.catches(t, 43, func(picture *image.Gray, _ float64) image.Rectangle { paintOval(picture, bag, shade); return bag }) {
				objects++
			} else {
				t.Logf("%s: missed an object at %v", path, bag)
			}

			height := []int{24, 32, 48}[trial%3]
			starts := s.offPath(8, height/core.BlockSide)
			start := starts[rng.IntN(len(starts))]
			shade = s.shadeAgainst(start.Add(image.Pt(32, height/2)))
			if s.catches(t, 3, func(picture *image.Gray, seconds float64) image.Rectangle {
				body := image.Rect(0, 0, height/3, height).Add(start).Add(image.Pt(int(16*seconds), 0))
				paintOval(picture, body, shade)
				return body
			}) {
				walkers++
			} else {
				t.Logf("%s: missed a walker of height %d from %v", path, height, start)
			}
		}
	}
	t.Logf("caught %d objects and %d walkers of %d", objects, walkers, 3*trials)
	assert.GreaterOrEqual(t, 10*objects, 9*3*trials)
	// Those within about seven blocks of any traffic are missed, and that is all of the highway's.
	assert.GreaterOrEqual(t, walkers, 16)
}

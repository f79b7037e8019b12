package render

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// A Search is for the frame of a large stream that shows what a small stream's shot does.
type Search struct {
	// Shot has the small picture, and what to draw on the large one.
	Shot Shot
	// Things enclose what must be there, in the shot's space.
	Things   []image.Rectangle
	WithCrop bool
}

// Found is what a renderer has made. A snapshot has its time among those searched.
type Found struct {
	File, Crop []byte
	At         time.Duration
}

var errNotShown = errors.New("no frame shows the thing")

// In searches some packets.
func (s Search) In(ctx context.Context, e *packets.Excerpt) (Found, error) {
	if s.Shot.Picture == nil || len(s.Things) == 0 {
		return Found{}, errBadPicture
	}
	return renderers.Ask(ctx, order{Packets: e, Search: s})
}

// mismatch compares a picture's luma with the shot's, which has its size. It returns the root mean square of
// the differences of their blocks: those of the things, and the rest. Blocks forgive two streams' phases.
func (s Search) mismatch(luma []uint8) (inside, outside float64) {
	own, space := s.Shot.Picture, s.Shot.Space
	blocks := space.Div(core.BlockSide)
	sums := make([]int, blocks.X*blocks.Y)
	for i, level := range own.I420[:own.Size.X*own.Size.Y] {
		x, y := i%own.Size.X*blocks.X/own.Size.X, i/own.Size.X*blocks.Y/own.Size.Y
		sums[y*blocks.X+x] += int(luma[i]) - int(level)
	}
	var squares, counts [2]float64
	for i, sum := range sums {
		corner := image.Pt(i%blocks.X, i/blocks.X).Mul(core.BlockSide)
		part := 1
		if slices.ContainsFunc(s.Things, corner.In) {
			part = 0
		}
		difference := float64(sum*len(sums)) / float64(own.Size.X*own.Size.Y)
		squares[part] += difference * difference
		counts[part]++
	}
	return math.Sqrt(squares[0] / max(counts[0], 1)), math.Sqrt(squares[1] / max(counts[1], 1))
}

// isMatch reports whether things differ no more than two streams of one view do.
func isMatch(inside, outside float64) bool { return inside <= 2*outside+6 }

// Package separate splits video into its background and its foreground, by
// tracking the subspace of its pictures.
package separate

import (
	"errors"
	"image"
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/rpca"
	"github.com/oddcam/oddcam/stream/render"
)

// MaxPixels is the size of the largest picture, which takes 50 MB at rank 4.
const MaxPixels = 1920 * 1080

// Options configure a [Separator].
type Options struct {
	Rank, Truncation int
	Forgetting       float64
	// Threshold is the difference from the background, in grey levels, that makes
	// a pixel foreground.
	Threshold float64
}

// DefaultOptions suit a fixed camera.
func DefaultOptions() Options {
	return Options{Rank: 2, Truncation: 1, Forgetting: 0.995, Threshold: 18}
}

// A Separator follows one video.
type Separator struct {
	options Options
	tracker *rpca.Tracker
	size    image.Point
	sparse  []uint8
	lowRank []float32
}

// New returns a separator, which takes its size from the first picture.
func New(options Options) (*Separator, error) {
	if !(options.Threshold >= 1 && options.Threshold <= 127) || options.Rank > 32 {
		return nil, errors.New("the threshold must be from 1 to 127, and the rank at most 32")
	}
	s := &Separator{options: options}
	_, err := rpca.New(10_000, s.trackerOptions(10_000))
	return s, err
}

// noise is λ₂, as a share of the threshold.
const noise = 0.25

func (s *Separator) trackerOptions(values int) rpca.Options {
	o := s.options
	return rpca.Options{
		Rank: o.Rank, Truncation: o.Truncation, Forgetting: o.Forgetting, SparsePenalty: noise * o.Threshold,
		// A singular value grows with the root of the number of values.
		RankPenalty: 7 * math.Sqrt(float64(values)), Probes: max(values/32, 256), Rounds: 10,
	}
}

// Parts are what a picture is split into.
type Parts struct {
	Background *render.Picture
	// Foreground is the picture where the mask is white, and black elsewhere.
	Foreground *render.Picture
	Mask       *image.Gray
}

// Next splits the next picture. The first is taken for the background.
func (s *Separator) Next(p *render.Picture) (_ Parts, err error) {
	if s.size != p.Size {
		if s.tracker, err = rpca.New(len(p.I420), s.trackerOptions(len(p.I420))); err == nil {
			err = s.tracker.Restart(p.I420)
		}
		if err != nil {
			return Parts{}, err
		}
		s.size = p.Size
		s.sparse = make([]uint8, len(p.I420))
		s.lowRank = make([]float32, len(p.I420))
	}
	if err := s.tracker.UpdatePixels(s.sparse, p.I420); err != nil {
		return Parts{}, err
	}
	if err := s.tracker.LowRank(s.lowRank); err != nil {
		return Parts{}, err
	}
	background := &render.Picture{Size: p.Size, I420: make([]uint8, len(p.I420))}
	for i, x := range s.lowRank {
		background.I420[i] = uint8(min(max(int(x+0.5), 0), math.MaxUint8))
	}
	mask := Despeckle(s.threshold())
	return Parts{background, p.Masked(mask), mask}, nil
}

// threshold marks the pixels whose brightness or colour is far from the background's.
func (s *Separator) threshold() *image.Gray {
	mask := image.NewGray(image.Rectangle{Max: s.size})
	errs := &render.Picture{Size: s.size, I420: s.sparse}
	luma, cb, cr := errs.Planes()
	size := func(e uint8) int { return int(max(e, simd.Bias) - min(e, simd.Bias)) }
	const colourWeight = 2 // as a colour difference spans fewer levels
	level := int((1 - noise) * s.options.Threshold)
	for i, e := range luma {
		if at := errs.ChromaAt(i); size(e)+colourWeight*(size(cb[at])+size(cr[at])) > level {
			mask.Pix[i] = math.MaxUint8
		}
	}
	return mask
}

// Despeckle gives each pixel of a mask the value of most of the 5×5 round it.
func Despeckle(mask *image.Gray) *image.Gray {
	const reach, side = 2, 5
	width, height := mask.Rect.Dx(), mask.Rect.Dy()
	stride := width + 2*reach
	padded := make([]float32, stride*(height+2*reach))
	for i, p := range mask.Pix {
		padded[(i/width+reach)*stride+i%width+reach] = float32(min(p, 1))
	}
	clean, ones := image.NewGray(mask.Rect), []float32{1, 1, 1, 1, 1}
	var columns, counts []float32
	for y := range height {
		columns, counts = core.Zeros(columns, stride), core.Zeros(counts, width)
		simd.Combine(columns, padded[y*stride:], stride, ones)
		simd.Combine(counts, columns, 1, ones)
		for x, count := range counts {
			if count > side*side/2 {
				clean.Pix[y*width+x] = math.MaxUint8
			}
		}
	}
	return clean
}

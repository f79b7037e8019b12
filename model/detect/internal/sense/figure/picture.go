package figure

import (
	"image"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// cellSide is that of a block in a picture, which has half the frame's pixels each way.
	cellSide = core.BlockSide / 2
	// Noise is measured at one pixel in sampleStride. Compression hides it, but leaves leastNoise grey levels.
	sampleStride, leastNoise = 31, 0.2
	// Light has soft edges, whose detail is under leastSharpness of their height.
	leastSharpness = 0.12
)

// A picture is a reduced frame, split into its light and its detail.
type picture struct {
	size image.Point
	// Each pixel is its light, which is the mean of those about it, plus its detail.
	pix, light, detail []float32
	// noise is how much the detail varies from frame to frame, in grey levels.
	noise  float32
	loaded bool

	across, samples, changes []float32
}

func newPicture(grid core.Grid) *picture {
	size := grid.Size().Div(2)
	plane := func() []float32 { return make([]float32, size.X*size.Y) }
	samples := size.X * size.Y / sampleStride
	return &picture{
		size: size, pix: plane(), light: plane(), detail: plane(), across: plane(),
		samples: make([]float32, samples), changes: make([]float32, samples),
	}
}

// load takes in a frame.
func (p *picture) load(frame []uint8) {
	width := p.size.X
	for y := range p.size.Y {
		upper, lower := frame[2*y*2*width:][:2*width], frame[(2*y+1)*2*width:][:2*width]
		row, sums := p.pix[y*width:][:width], p.across[y*width:][:width]
		for x := range row {
			row[x] = float32(int(upper[2*x])+int(upper[2*x+1])+int(lower[2*x])+int(lower[2*x+1])) / 4
		}
		for x := range row {
			sums[x] = row[max(x-1, 0)] + row[x] + row[min(x+1, width-1)]
		}
	}
	for y := range p.size.Y {
		above, below := p.across[max(y-1, 0)*width:][:width], p.across[min(y+1, p.size.Y-1)*width:][:width]
		for x := range above {
			i := y*width + x
			p.light[i] = (above[x] + p.across[i] + below[x]) * (1.0 / 9)
			p.detail[i] = p.pix[i] - p.light[i]
		}
	}
	p.measureNoise()
}

func (p *picture) measureNoise() {
	for i, before := range p.samples {
		p.samples[i] = p.detail[i*sampleStride]
		p.changes[i] = scalar.Abs(p.samples[i] - before)
	}
	// The median difference of two normal values is about their deviation.
	p.noise = leastNoise
	if p.loaded {
		p.noise = max(core.Quantile(p.changes, 0.5), leastNoise)
	}
	p.loaded = true
}

// isSharp reports whether the detail at a pixel is that of a sharp edge.
func (p *picture) isSharp(at image.Point) bool {
	const reach = 2
	row := at.Y * p.size.X
	across := p.pix[row+min(at.X+reach, p.size.X-1)] - p.pix[row+max(at.X-reach, 0)]
	down := p.pix[min(at.Y+reach, p.size.Y-1)*p.size.X+at.X] - p.pix[max(at.Y-reach, 0)*p.size.X+at.X]
	return scalar.Abs(p.detail[row+at.X]) > leastSharpness*scalar.Sqrt(across*across+down*down)
}

func (p *picture) bounds() image.Rectangle { return image.Rectangle{Max: p.size} }

func (p *picture) index(at image.Point) int { return at.Y*p.size.X + at.X }

func (p *picture) locate(pixel int) image.Point { return image.Pt(pixel%p.size.X, pixel/p.size.X) }

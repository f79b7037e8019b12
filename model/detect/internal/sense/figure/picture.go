package figure

import (
	"image"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// usualPixels is the size of the picture that all lengths and masses are for.
	usualPixels = 21600
	// Noise is measured at one pixel in sampleStride. Compression hides it, but leaves leastNoise grey levels.
	sampleStride, leastNoise = 31, 0.35
	// Light has soft edges, whose detail is under leastSharpness of their height.
	leastSharpness = 0.11
)

// A picture is a frame, split into its light and its detail.
type picture struct {
	// size is the frame's over reduction.
	size      image.Point
	reduction int
	// Each pixel is its light, which is the mean of those about it, plus its detail.
	pix, light, detail []float32
	// noise is how much the detail varies from frame to frame, in grey levels, and meanNoise that of late.
	noise, meanNoise float32
	loaded           bool

	across, samples, changes []float32
}

func newPicture(grid core.Grid, reduction int) *picture {
	size := grid.Size().Div(reduction)
	plane := func() []float32 { return make([]float32, size.X*size.Y) }
	samples := size.X * size.Y / sampleStride
	return &picture{
		size: size, reduction: reduction, pix: plane(), light: plane(), detail: plane(), across: plane(),
		samples: make([]float32, samples), changes: make([]float32, samples),
	}
}

// load takes in a frame, at a reduction of 1 or 2.
func (p *picture) load(frame []uint8) {
	if p.reduction == 2 {
		halve(p, frame)
	} else {
		for i, level := range frame {
			p.pix[i] = float32(level)
		}
	}
	p.split()
}

// halve takes in a picture of twice the size.
func (p *picture) halve(larger *picture) {
	halve(p, larger.pix)
	p.split()
}

func halve[Level uint8 | float32](p *picture, larger []Level) {
	width := p.size.X
	for y := range p.size.Y {
		row, upper, lower := p.pix[y*width:][:width], larger[4*y*width:][:2*width], larger[(4*y+2)*width:][:2*width]
		for x := range row {
			row[x] = (float32(upper[2*x]) + float32(upper[2*x+1]) + float32(lower[2*x]) + float32(lower[2*x+1])) / 4
		}
	}
}

func (p *picture) split() {
	width := p.size.X
	for y := range p.size.Y {
		row, sums := p.pix[y*width:][:width], p.across[y*width:][:width]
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
	p.meanNoise += (p.noise - p.meanNoise) / 10
	p.loaded = true
}

// isNoisy reports whether noise hides all but the strongest edges.
func (p *picture) isNoisy() bool {
	const noisyShare = 0.04 // of the mean light
	var light float32
	for i := range p.samples {
		light += p.light[i*sampleStride]
	}
	return p.meanNoise > noisyShare*light/float32(len(p.samples))
}

// isSharp reports whether the detail at a pixel is that of a sharp edge.
func (p *picture) isSharp(at image.Point) bool {
	const reach = 2
	row := at.Y * p.size.X
	across := p.pix[row+min(at.X+reach, p.size.X-1)] - p.pix[row+max(at.X-reach, 0)]
	down := p.pix[min(at.Y+reach, p.size.Y-1)*p.size.X+at.X] - p.pix[max(at.Y-reach, 0)*p.size.X+at.X]
	return scalar.Abs(p.detail[row+at.X]) > leastSharpness*scalar.Sqrt(across*across+down*down)
}

// alongEdge returns the mean size of the detail on a short line through a pixel, across or down. An
// edge keeps its own there, and noise cancels.
func (p *picture) alongEdge(at image.Point) float32 {
	const reach = 2
	var across, down float32
	for step := -reach; step <= reach; step++ {
		across += p.detail[p.index(image.Pt(min(max(at.X+step, 0), p.size.X-1), at.Y))]
		down += p.detail[p.index(image.Pt(at.X, min(max(at.Y+step, 0), p.size.Y-1)))]
	}
	if p.detail[p.index(at)] < 0 {
		across, down = -across, -down
	}
	return max(across, down) / (2*reach + 1)
}

func (p *picture) bounds() image.Rectangle { return image.Rectangle{Max: p.size} }

func (p *picture) index(at image.Point) int { return at.Y*p.size.X + at.X }

func (p *picture) locate(pixel int) image.Point { return image.Pt(pixel%p.size.X, pixel/p.size.X) }

// cells returns the columns and rows of the frame's blocks that enclose a box.
func (p *picture) cells(box image.Rectangle) image.Rectangle {
	side := core.BlockSide / p.reduction
	return image.Rectangle{box.Min.Div(side), box.Max.Add(image.Pt(side-1, side-1)).Div(side)}
}

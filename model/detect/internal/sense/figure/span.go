package figure

import (
	"image"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// black is added to the light, in grey levels, before anything is divided by it.
	black = 2
	// Detail is real beyond leastContrast of its light, and faint times the picture's noise. It must
	// also be plain times that, or lie on an edge that is lined times that.
	leastContrast, faint, plain, lined = 0.03, 1.7, 3.6, 1.8
	// It is new beyond knownMargin times what its pixel has shown, and beyond what those beside it have.
	knownMargin = 1.3
)

// A span holds the most detail that each pixel is known to show, lighter and darker, as a share of
// its light. So it holds in any light, and less detail than usual, as in fog, is never new.
type span struct{ lighter, darker []float32 }

func newSpan(p *picture) span {
	return span{make([]float32, len(p.pix)), make([]float32, len(p.pix))}
}

// side returns the half of the span that some detail is on.
func (s span) side(detail float32) []float32 {
	if detail < 0 {
		return s.darker
	}
	return s.lighter
}

// mark sets the pixels of a picture that have sharp detail beyond the span.
func (s span) mark(novel []bool, p *picture) {
	clear(novel)
	for i, detail := range p.detail {
		size, light := scalar.Abs(detail), p.light[i]+black
		least := max(faint*p.noise, leastContrast*light)
		if size < least {
			continue
		}
		known, excess := s.side(detail), (size-least)/light
		if excess > knownMargin*known[i] {
			at := p.locate(i)
			novel[i] = excess > highestAbout(known, p, at) && p.isSharp(at) &&
				(size > plain*p.noise || p.alongEdge(at) > lined*p.noise)
		}
	}
}

func highestAbout(values []float32, p *picture, at image.Point) (highest float32) {
	near := pixelAt(at).Inset(-1).Intersect(p.bounds())
	for y := near.Min.Y; y < near.Max.Y; y++ {
		for _, value := range values[y*p.size.X:][near.Min.X:near.Max.X] {
			highest = max(highest, value)
		}
	}
	return highest
}

func pixelAt(at image.Point) image.Rectangle { return image.Rectangle{at, at.Add(image.Pt(1, 1))} }

// widen takes the span some share of the way to holding a part of a picture.
func (s span) widen(p *picture, part image.Rectangle, share float32) {
	part = part.Intersect(p.bounds())
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for i := y*p.size.X + part.Min.X; i < y*p.size.X+part.Max.X; i++ {
			known := s.side(p.detail[i])
			shown := (scalar.Abs(p.detail[i]) - p.noise) / (p.light[i] + black)
			known[i] += share * max(0, shown-known[i])
		}
	}
}

// narrow keeps a share of what the span holds beyond a picture.
func (s span) narrow(p *picture, kept float32) {
	for i, detail := range p.detail {
		now := detail / (p.light[i] + black)
		s.lighter[i] = scalar.Flush(max(kept*s.lighter[i], min(s.lighter[i], now)))
		s.darker[i] = scalar.Flush(max(kept*s.darker[i], min(s.darker[i], -now)))
	}
}

// Package scene draws a made-up camera view: a paved square that people cross at
// a walk, and now and then a cyclist. The demo and the tests watch it.
package scene

import (
	"image"
	"math"
	"math/rand/v2"
	"time"
)

// Size is the size of a picture.
var Size = image.Pt(360, 240)

const (
	horizon = 60
	walkers = 9
	// Speeds are in pixels a second, at the bottom of the picture.
	walkingSpeed, cyclingSpeed = 16, 60
	// offstage is how far beyond the picture's sides a figure turns round.
	offstage = 20
)

// A Scene draws the same picture whenever it is asked for the same moment.
type Scene struct {
	// Rides lists the moments at which a cyclist enters from the left.
	Rides []time.Duration
	// Deserted leaves out the walkers.
	Deserted bool

	background []uint8
	noise      []int8
	people     []figure
}

// A figure moves along one line of the picture.
type figure struct {
	y, start, speed float64
	shade           uint8
	coat            hue
}

// New returns a scene. The seed decides who walks where; the square stays the same.
func New(seed uint64, rides ...time.Duration) *Scene {
	s := &Scene{Rides: rides, background: make([]uint8, Size.X*Size.Y), noise: make([]int8, 2*Size.X*Size.Y)}
	grain := rand.New(rand.NewPCG(0, 0))
	for i := range s.background {
		shade, _ := backdrop(i%Size.X, i/Size.X)
		s.background[i] = uint8(shade + grain.IntN(7))
	}
	rng := rand.New(rand.NewPCG(seed, 1))
	for i := range s.noise {
		s.noise[i] = int8(rng.IntN(5) - 2)
	}
	for i := range walkers {
		s.people = append(s.people, figure{
			y:     horizon + 45 + (float64(i)+rng.Float64())*float64(Size.Y-horizon-50)/walkers,
			start: rng.Float64() * float64(Size.X),
			speed: walkingSpeed * (0.85 + 0.3*rng.Float64()) * float64(1-2*(i%2)),
			shade: uint8(30 + rng.IntN(50)), coat: coats[i%len(coats)],
		})
	}
	return s
}

// backdrop is a wall with windows, above paving.
func backdrop(x, y int) (shade int, h hue) {
	switch {
	case y < horizon && x%45 > 14 && y%30 > 10:
		return 55 + 9*(x/45%3), glass
	case y < horizon:
		return 120, brick
	case y%26 == 0 || (x+y/26*20)%40 == 0:
		return 150, paving
	}
	return 172, paving
}

// Draw returns the picture at a moment, in the memory of dst if that is not nil.
func (s *Scene) Draw(dst *image.Gray, at time.Duration) *image.Gray {
	if dst == nil {
		dst = image.NewGray(image.Rectangle{Max: Size})
	}
	s.draw(canvas{Gray: dst}, at)
	return dst
}

func (s *Scene) draw(dst canvas, at time.Duration) {
	copy(dst.Pix, s.background)
	lap := float64(Size.X + 2*offstage)
	for _, p := range s.people {
		if s.Deserted {
			break
		}
		scale := perspective(p.y)
		x := p.start + p.speed*scale*at.Seconds()
		stride := 3 * math.Sin(x/3)
		x -= lap*math.Floor(x/lap) + offstage
		drawBody(dst, x, p.y, scale, p.shade, p.coat)
		disc(dst, x+stride*scale, p.y-5*scale, 2*scale, 6*scale, p.shade/2, steel)
		disc(dst, x-stride*scale, p.y-5*scale, 2*scale, 6*scale, p.shade/2, steel)
	}
	for _, ride := range s.Rides {
		const y = 205
		scale := perspective(y)
		x := cyclingSpeed*scale*(at-ride).Seconds() - offstage
		drawBody(dst, x, y-3, scale, 60, jersey)
		for _, wheel := range []float64{-10, 10} {
			disc(dst, x+wheel*scale, y-6*scale, 7*scale, 7*scale, 25, steel)
			disc(dst, x+wheel*scale, y-6*scale, 4*scale, 4*scale, 140, paving)
		}
	}
	noise := s.noise[int(at.Milliseconds()*7919)%len(dst.Pix):]
	for i := range dst.Pix {
		dst.Pix[i] += uint8(noise[i])
	}
}

func perspective(y float64) float64 { return 0.4 + 0.6*y/float64(Size.Y) }

func drawBody(dst canvas, x, y, scale float64, shade uint8, coat hue) {
	disc(dst, x, y-19*scale, 5*scale, 10*scale, shade, coat)
	disc(dst, x, y-32*scale, 3.5*scale, 4*scale, 105, skin)
}

// disc draws an ellipse with a soft edge, so that it can move by less than a pixel.
func disc(dst canvas, cx, cy, rx, ry float64, shade uint8, h hue) {
	box := image.Rect(int(cx-rx)-1, int(cy-ry)-1, int(cx+rx)+2, int(cy+ry)+2).Intersect(dst.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			cover := min(max((1-math.Hypot((float64(x)-cx)/rx, (float64(y)-cy)/ry))*rx+0.5, 0), 1)
			pixel := &dst.Pix[dst.PixOffset(x, y)]
			*pixel = uint8(float64(*pixel)*(1-cover) + float64(shade)*cover)
			if dst.hues != nil && cover > 0.5 {
				dst.hues[dst.PixOffset(x, y)] = h
			}
		}
	}
}

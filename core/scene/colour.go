package scene

import (
	"image"
	"image/color"
	"time"
)

// A hue is a colour's Cb and Cr.
type hue [2]uint8

var (
	brick, glass, paving = hue{112, 150}, hue{146, 116}, hue{120, 133}
	skin, steel, jersey  = hue{110, 152}, hue{128, 128}, hue{108, 186}
	coats                = []hue{{158, 116}, {116, 112}, {134, 150}, {128, 128}, {146, 104}}
)

// A canvas has brightness, and a hue for each pixel if it is in colour.
type canvas struct {
	*image.Gray
	hues []hue
}

// Paint returns the picture at a moment in colour, as bright as Draw makes it.
func (s *Scene) Paint(at time.Duration) *image.RGBA {
	c := canvas{image.NewGray(image.Rectangle{Max: Size}), make([]hue, Size.X*Size.Y)}
	for i := range c.hues {
		_, c.hues[i] = backdrop(i%Size.X, i/Size.X)
	}
	s.draw(c, at)
	picture := image.NewRGBA(c.Rect)
	for i, h := range c.hues {
		r, g, b := color.YCbCrToRGB(c.Pix[i], h[0], h[1])
		copy(picture.Pix[4*i:], []uint8{r, g, b, 255})
	}
	return picture
}

package render

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
)

// A Picture is a frame in colour, for people to look at. It never changes.
type Picture struct {
	// Size is even both ways, as video needs.
	Size image.Point
	// I420 holds the Y, Cb and Cr planes, in half the memory of RGB.
	I420 []uint8
}

// NewPicture returns a blank one of an even size.
func NewPicture(size image.Point) *Picture { return &Picture{size, make([]uint8, planesSize(size))} }

// Video leaves room at both ends of the range of brightness, and of colour.
const black, lumaRange, chromaRange, neutral = 16, 219, 224, 128

// Planes returns the three, without copying.
func (p *Picture) Planes() (luma, cb, cr []uint8) {
	n := p.Size.X * p.Size.Y
	return p.I420[:n], p.I420[n : n*5/4], p.I420[n*5/4:]
}

// YCbCr returns the picture without copying. Its contrast is a little low, by the room that video leaves.
func (p *Picture) YCbCr() *image.YCbCr {
	luma, cb, cr := p.Planes()
	return &image.YCbCr{
		Y: luma, Cb: cb, Cr: cr, YStride: p.Size.X, CStride: p.Size.X / 2,
		SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: image.Rectangle{Max: p.Size},
	}
}

// ChromaAt returns where the i-th pixel's colour is in its planes.
func (p *Picture) ChromaAt(i int) int { return i/p.Size.X/2*p.Size.X/2 + i%p.Size.X/2 }

// PictureOf converts an image, less its last row or column if their number is odd.
func PictureOf(img image.Image) *Picture {
	rgba := image.NewRGBA(image.Rect(0, 0, img.Bounds().Dx()&^1, img.Bounds().Dy()&^1))
	draw.Draw(rgba, rgba.Rect, img, img.Bounds().Min, draw.Src)
	p := NewPicture(rgba.Rect.Max)
	luma, cb, cr := p.Planes()
	for i := range luma {
		y, blue, red := color.RGBToYCbCr(rgba.Pix[4*i], rgba.Pix[4*i+1], rgba.Pix[4*i+2])
		at := p.ChromaAt(i)
		luma[i] = uint8(black + (int(y)*lumaRange+127)/255)
		cb[at] = uint8(black + int(blue)*chromaRange/255)
		cr[at] = uint8(black + int(red)*chromaRange/255)
	}
	return p
}

// GreyPicture converts the rows of a grey picture of an even size.
func GreyPicture(pix []uint8, size image.Point) *Picture {
	p := &Picture{size, bytes.Repeat([]uint8{neutral}, planesSize(size))}
	for i, level := range pix {
		p.I420[i] = uint8(black + (int(level)*lumaRange+127)/255)
	}
	return p
}

// Image converts the picture.
func (p *Picture) Image() *image.RGBA {
	widen := func(x uint8, span int) uint8 { return uint8(min(max(((int(x)-black)*255+span/2)/span, 0), 255)) }
	rgba := image.NewRGBA(image.Rectangle{Max: p.Size})
	luma, cb, cr := p.Planes()
	for i, y := range luma {
		at := p.ChromaAt(i)
		r, g, b := color.YCbCrToRGB(widen(y, lumaRange), widen(cb[at], chromaRange), widen(cr[at], chromaRange))
		copy(rgba.Pix[4*i:], []uint8{r, g, b, 255})
	}
	return rgba
}

// Masked returns a copy that is black wherever a mask of its size is.
func (p *Picture) Masked(mask *image.Gray) *Picture {
	masked := &Picture{p.Size, bytes.Repeat([]uint8{neutral}, len(p.I420))}
	luma, cb, cr := masked.Planes()
	_, ownCb, ownCr := p.Planes()
	for i, kept := range mask.Pix {
		luma[i] = black
		if kept > 0 {
			at := p.ChromaAt(i)
			luma[i] = p.I420[i]
			cb[at] = ownCb[at]
			cr[at] = ownCr[at]
		}
	}
	return masked
}

// Fit scales a size to an even one of at most and at least so many pixels.
func Fit(size image.Point, most, least int) image.Point {
	pixels := size.X * size.Y
	scale := math.Sqrt(float64(min(max(pixels, least), most)) / float64(pixels))
	even := func(side int) int { return max(2, int(float64(side)*scale+0.5)&^1) }
	return image.Pt(even(size.X), even(size.Y))
}

var errBadPicture = errors.New("a picture's planes do not fit its size")

func planesSize(size image.Point) int { return size.X * size.Y * 3 / 2 }

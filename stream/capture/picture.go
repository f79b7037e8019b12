package capture

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"math"
	"runtime"
	"time"

	"gocv.io/x/gocv"
)

// A Picture is a frame in colour, for people to look at. It never changes.
type Picture struct {
	// Size is even both ways, as video needs.
	Size image.Point
	// I420 holds the Y, Cb and Cr planes, in half the memory of RGB.
	I420 []uint8
}

// PictureOf converts an image, less its last row or column if their number is odd.
func PictureOf(img *image.RGBA) *Picture {
	size := image.Pt(img.Rect.Dx()&^1, img.Rect.Dy()&^1)
	p := &Picture{size, make([]uint8, planesSize(size))}
	cb, cr := p.I420[size.X*size.Y:], p.I420[size.X*size.Y*5/4:]
	for y := range size.Y {
		for x := range size.X {
			c := img.RGBAAt(img.Rect.Min.X+x, img.Rect.Min.Y+y)
			luma, blue, red := color.RGBToYCbCr(c.R, c.G, c.B)
			// Video leaves room at both ends of the range.
			p.I420[y*size.X+x] = uint8(16 + (int(luma)*219+127)/255)
			at := y/2*size.X/2 + x/2
			cb[at], cr[at] = uint8(16+int(blue)*224/255), uint8(16+int(red)*224/255)
		}
	}
	return p
}

// fitPicture scales a size to an even one of at most and at least so many pixels.
func fitPicture(size image.Point, most, least int) image.Point {
	pixels := size.X * size.Y
	scale := math.Sqrt(float64(min(max(pixels, least), most)) / float64(pixels))
	even := func(side int) int { return max(2, int(float64(side)*scale+0.5)&^1) }
	return image.Pt(even(size.X), even(size.Y))
}

// A developer turns decoded frames into the planes of pictures.
type developer struct{ scaled, planes gocv.Mat }

func newDeveloper() *developer { return &developer{gocv.NewMat(), gocv.NewMat()} }

// develop takes 8 bits of grey or BGR. The planes are valid until the next call.
func (d *developer) develop(frame gocv.Mat, size image.Point) ([]uint8, error) {
	gocv.Resize(frame, &d.scaled, size, 0, 0, gocv.InterpolationLinear)
	if frame.Channels() == 1 {
		gocv.CvtColor(d.scaled, &d.scaled, gocv.ColorGrayToBGR)
	}
	gocv.CvtColor(d.scaled, &d.planes, gocv.ColorBGRToYUVI420)
	return d.planes.DataPtrUint8()
}

// A Shot is a picture with what was found in it.
type Shot struct {
	Picture *Picture
	// Time is its place in the stream.
	Time time.Duration
	// Blocks are tinted and Boxes outlined. Both are in the pixels of Space,
	// which covers the picture.
	Space         image.Point
	Blocks, Boxes []image.Rectangle
	// Caption is a line of ASCII for the top left.
	Caption string
}

var alarmColour = color.RGBA{0xff, 0x4d, 0x3d, 0xff}

// JPEG encodes the shot, scaled down if it has more than so many pixels.
func (s Shot) JPEG(pixels int) ([]byte, error) {
	canvas := gocv.NewMat()
	defer canvas.Close()
	if err := s.draw(&canvas, fitPicture(s.Picture.Size, pixels, 0)); err != nil {
		return nil, err
	}
	encoded, err := gocv.IMEncodeWithParams(gocv.JPEGFileExt, canvas, []int{gocv.IMWriteJpegQuality, 85})
	if err != nil {
		return nil, err
	}
	defer encoded.Close()
	return bytes.Clone(encoded.GetBytes()), nil
}

// draw leaves the shot in canvas, as BGR of the given size.
func (s Shot) draw(canvas *gocv.Mat, size image.Point) error {
	// OpenCV would abort on planes of any other shape.
	own := s.Picture.Size
	if min(own.X, own.Y) < 2 || own.X%2+own.Y%2 > 0 || len(s.Picture.I420) != planesSize(own) {
		return errBadPicture
	}
	planes, err := gocv.NewMatFromBytes(own.Y*3/2, own.X, gocv.MatTypeCV8U, s.Picture.I420)
	if err != nil {
		return err
	}
	defer planes.Close()
	gocv.CvtColor(planes, canvas, gocv.ColorYUVToBGRIYUV)
	runtime.KeepAlive(s.Picture) // planes does not hold on to its memory
	if size != own {
		gocv.Resize(*canvas, canvas, size, 0, 0, gocv.InterpolationArea)
	}

	if len(s.Blocks) > 0 {
		tinted := canvas.Clone()
		defer tinted.Close()
		for _, block := range s.Blocks {
			gocv.Rectangle(&tinted, s.place(block, size), alarmColour, -1)
		}
		gocv.AddWeighted(*canvas, 0.65, tinted, 0.35, 0, canvas)
	}
	stroke := max(2, size.X/400)
	for _, box := range s.Boxes {
		gocv.Rectangle(canvas, s.place(box, size).Inset(-2*stroke).Intersect(image.Rectangle{Max: size}), alarmColour, stroke)
	}
	if s.Caption != "" {
		scale, at := 0.2*float64(stroke), image.Pt(3*stroke, 7*stroke)
		extent := gocv.GetTextSize(s.Caption, gocv.FontHersheySimplex, scale, stroke/2)
		gocv.Rectangle(canvas, image.Rect(0, 0, extent.X+2*at.X, 10*stroke), color.RGBA{}, -1)
		gocv.PutTextWithParams(canvas, s.Caption, at, gocv.FontHersheySimplex, scale, color.RGBA{255, 255, 255, 255}, stroke/2, gocv.LineAA, false)
	}
	return nil
}

func (s Shot) place(r image.Rectangle, size image.Point) image.Rectangle {
	x, y := max(s.Space.X, 1), max(s.Space.Y, 1)
	return image.Rect(r.Min.X*size.X/x, r.Min.Y*size.Y/y, r.Max.X*size.X/x, r.Max.Y*size.Y/y)
}

var errBadPicture = errors.New("a picture's planes do not fit its size")

func planesSize(size image.Point) int { return size.X * size.Y * 3 / 2 }

//go:build cgo && !noopencv

package render

import (
	"bytes"
	"image"
	"image/color"
	"runtime"

	"gocv.io/x/gocv"
)

var alarmColour = color.RGBA{0xff, 0x4d, 0x3d, 0xff}

func (s Shot) encodeJPEG(pixels int) ([]byte, error) {
	canvas := gocv.NewMat()
	defer canvas.Close()
	if err := s.draw(&canvas, Fit(s.Picture.Size, pixels, s.LeastPixels)); err != nil {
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
	if size.X > own.X {
		gocv.Resize(*canvas, canvas, size, 0, 0, gocv.InterpolationLinear)
	} else if size != own {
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
		gocv.PutTextWithParams(canvas, s.Caption, at, gocv.FontHersheySimplex, scale, color.RGBA{255, 255, 255, 255},
			stroke/2, gocv.LineAA, false)
	}
	return nil
}

func (s Shot) place(r image.Rectangle, size image.Point) image.Rectangle {
	x, y := max(s.Space.X, 1), max(s.Space.Y, 1)
	return image.Rect(r.Min.X*size.X/x, r.Min.Y*size.Y/y, r.Max.X*size.X/x, r.Max.Y*size.Y/y)
}

//go:build cgo && !noopencv

package capture

import (
	"image"

	"gocv.io/x/gocv"

	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
)

// A picture is a decoded frame in the child. What its methods return is valid until their next call.
type picture interface {
	size() image.Point
	grey(w *workspace, size image.Point) ([]uint8, error)
	// colour returns I420 planes.
	colour(w *workspace, size image.Point) ([]uint8, error)
}

// A workspace holds the images that conversions reuse.
type workspace struct{ halved, grey, scaled, colour, planes gocv.Mat }

func newWorkspace() *workspace {
	return &workspace{gocv.NewMat(), gocv.NewMat(), gocv.NewMat(), gocv.NewMat(), gocv.NewMat()}
}

// A framePicture is one of FFmpeg's, whose luma is used as it was decoded.
type framePicture struct{ frame *ffmpeg.Frame }

func (p framePicture) size() image.Point { return p.frame.Upright() }

func (p framePicture) colour(_ *workspace, size image.Point) ([]uint8, error) {
	return p.frame.Colour(size)
}

func (p framePicture) grey(w *workspace, size image.Point) ([]uint8, error) {
	own := p.size()
	if own.X >= size.X && own.Y >= size.Y {
		return p.frame.Grey(size)
	}
	pix, err := p.frame.Grey(own)
	if err != nil {
		return nil, err
	}
	small, err := gocv.NewMatFromBytes(own.Y, own.X, gocv.MatTypeCV8U, pix)
	if err != nil {
		return nil, err
	}
	defer small.Close()
	return matPicture{small}.grey(w, size)
}

// A matPicture is one of OpenCV's, with 8 bits of grey or of BGR.
type matPicture struct{ mat gocv.Mat }

func (p matPicture) size() image.Point { return image.Pt(p.mat.Cols(), p.mat.Rows()) }

// halved brings a large picture nearer to a size. OpenCV averages 2×2 pixels many times
// faster than it does any other area.
func (p matPicture) halved(w *workspace, size image.Point) gocv.Mat {
	mat := p.mat
	for mat.Cols() >= 3*size.X && mat.Rows() >= 3*size.Y {
		gocv.Resize(mat, &w.halved, image.Pt(mat.Cols()/2, mat.Rows()/2), 0, 0, gocv.InterpolationArea)
		mat = w.halved
	}
	return mat
}

func (p matPicture) grey(w *workspace, size image.Point) ([]uint8, error) {
	mat := p.halved(w, size)
	if mat.Channels() > 1 {
		gocv.CvtColor(mat, &w.grey, gocv.ColorBGRToGray)
		mat = w.grey
	}
	method := gocv.InterpolationArea
	if mat.Cols() < size.X {
		method = gocv.InterpolationLinear
	}
	gocv.Resize(mat, &w.scaled, size, 0, 0, method)
	return w.scaled.DataPtrUint8()
}

func (p matPicture) colour(w *workspace, size image.Point) ([]uint8, error) {
	gocv.Resize(p.halved(w, size), &w.colour, size, 0, 0, gocv.InterpolationLinear)
	if p.mat.Channels() == 1 {
		gocv.CvtColor(w.colour, &w.colour, gocv.ColorGrayToBGR)
	}
	gocv.CvtColor(w.colour, &w.planes, gocv.ColorBGRToYUVI420)
	return w.planes.DataPtrUint8()
}

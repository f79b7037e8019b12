//go:build cgo && !noopencv

package network

import (
	"math"
	"path/filepath"
	"runtime"

	"gocv.io/x/gocv"

	"github.com/oddcam/oddcam/stream/internal/child"
)

const (
	// vectorLayer has 48 numbers for each 16×16 pixels. A finer one did no better, and a coarser one worse.
	vectorLayer = "shortcut_80"
	// Each of those has a spread of about 2.7 in any scene, so one scale makes bytes of them all.
	stepsPerUnit, zero = 8, 128
)

// Roles returns the work of the package's child process, for capture.Serve.
func Roles() map[string]child.Role {
	var net *gocv.Net
	return map[string]child.Role{role: child.Answer(func(q question) ([]uint8, error) {
		if net == nil {
			net = new(gocv.ReadNet(filepath.Join(q.Folder, weights.name), filepath.Join(q.Folder, layers.name)))
		}
		return vectors(net, q)
	})}
}

func vectors(net *gocv.Net, q question) ([]uint8, error) {
	grey, err := gocv.NewMatFromBytes(q.Size.Y, q.Size.X, gocv.MatTypeCV8U, q.Pix)
	if err != nil {
		return nil, err
	}
	defer grey.Close()
	colour := gocv.NewMat()
	defer colour.Close()
	gocv.CvtColor(grey, &colour, gocv.ColorGrayToBGR)
	runtime.KeepAlive(q.Pix) // grey does not hold on to its memory
	input := gocv.BlobFromImage(colour, 1.0/math.MaxUint8, q.Input, gocv.Scalar{}, false, false)
	defer input.Close()
	net.SetInput(input, "")
	output := net.Forward(vectorLayer)
	defer output.Close()
	planes, err := output.DataPtrFloat32()
	bytes := make([]uint8, len(planes))
	for i, x := range planes {
		bytes[i] = uint8(min(max(stepsPerUnit*x+zero+0.5, 0), math.MaxUint8))
	}
	return bytes, err
}

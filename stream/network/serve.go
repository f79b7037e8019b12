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

// thingLayers find large things and small ones.
var thingLayers = []string{"yolo_121", "yolo_130"}

// Roles returns the work of the package's child process, for capture.Serve.
func Roles() map[string]child.Role {
	var net *gocv.Net
	return map[string]child.Role{role: child.Answer(func(q question) (a answer, err error) {
		if net == nil {
			files := q.Reach().Files
			net = new(gocv.ReadNet(files[0], files[1]))
		}
		input, err := inputOf(q)
		if err != nil {
			return a, err
		}
		defer input.Close()
		net.SetInput(input, "")
		if !q.IsNaming {
			a.Vectors, err = vectors(net)
			return a, err
		}
		rows, err := forward(net, thingLayers...)
		return answer{Things: thingsOf(rows, q.Input.X)}, err
	})}
}

// Reach has the network's own files, and no others.
func (q question) Reach() child.Reach {
	return child.Reach{Files: []string{filepath.Join(q.Folder, weights.name), filepath.Join(q.Folder, layers.name)}}
}

func inputOf(q question) (gocv.Mat, error) {
	kind, conversion := gocv.MatTypeCV8U, gocv.ColorGrayToBGR
	if q.IsNaming {
		kind, conversion = gocv.MatTypeCV8UC4, gocv.ColorBGRAToBGR // which leaves red first
	}
	picture, err := gocv.NewMatFromBytes(q.Size.Y, q.Size.X, kind, q.Pix)
	if err != nil {
		return picture, err
	}
	defer picture.Close()
	colour := gocv.NewMat()
	defer colour.Close()
	gocv.CvtColor(picture, &colour, conversion)
	runtime.KeepAlive(q.Pix) // picture does not hold on to its memory
	return gocv.BlobFromImage(colour, 1.0/math.MaxUint8, q.Input, gocv.Scalar{}, false, false), nil
}

// forward returns the outputs of some layers, one after another.
func forward(net *gocv.Net, names ...string) (all []float32, err error) {
	for _, output := range net.ForwardLayers(names) {
		if err == nil {
			var numbers []float32
			numbers, err = output.DataPtrFloat32()
			all = append(all, numbers...)
		}
		_ = output.Close()
	}
	return all, err
}

func vectors(net *gocv.Net) ([]uint8, error) {
	planes, err := forward(net, vectorLayer)
	bytes := make([]uint8, len(planes))
	for i, x := range planes {
		bytes[i] = uint8(min(max(stepsPerUnit*x+zero+0.5, 0), math.MaxUint8))
	}
	return bytes, err
}

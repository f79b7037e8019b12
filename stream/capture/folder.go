//go:build cgo && !noopencv

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"gocv.io/x/gocv"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/internal/child"
)

// folderFPS is the rate of a folder of frames, unless another is given. It is UCSD's.
const folderFPS = 10

// tiffComplaint matches a line such as "OpenCV TIFF: LZWDecode: Not enough data". OpenCV
// decodes such a file regardless, and gives no other sign.
var tiffComplaint = regexp.MustCompile(`(?m)^OpenCV TIFF: \w+Decode:`)

// A folder reads numbered images, or [archive.Stills]. OpenCV's own reader takes a bad one for the end.
type folder struct {
	paths   []string
	numbers []int
	times   []time.Duration
	// stills says that the times are those in the names.
	stills  bool
	period  time.Duration
	index   int
	picture gocv.Mat
	log     *child.Log
	// depth is the most bits that a readable frame has used so far, or zero.
	depth int
}

func openFolder(dir string, asked request, log *child.Log) (*folder, error) {
	r := &folder{paths: asked.Stills.Paths, numbers: archive.CountFrames(asked.Stills.Paths), log: log}
	r.stills = len(r.paths) > 0 && asked.FPS == 0
	if len(r.paths) == 0 {
		paths, err := archive.ListImages(dir)
		if err != nil {
			return nil, err
		}
		r.paths, r.numbers = paths, archive.FrameNumbers(paths)
	}
	r.setTimes(asked)
	r.index, _ = slices.BinarySearch(r.times, asked.From)
	if r.index > 0 && r.index == len(r.paths) {
		r.depth = 8 // to be asked for what lies past the end is no fault of the folder
	}
	r.picture = gocv.NewMat()
	return r, nil
}

func (r *folder) setTimes(asked request) {
	r.period = period(cmp.Or(asked.FPS, folderFPS))
	if r.stills {
		r.times = asked.Stills.Times
		r.period = cmp.Or(asked.Stills.Period(), r.period)
		return
	}
	for _, number := range r.numbers {
		r.times = append(r.times, time.Duration(number-1)*r.period)
	}
}

func (r *folder) next(f *reply, pace *pacer) (picture, error) {
	if r.index == len(r.paths) {
		if r.depth == 0 {
			return nil, errors.New("no readable frames in this folder")
		}
		return nil, io.EOF
	}
	path := r.paths[r.index]
	f.Number = r.numbers[r.index]
	f.Time = r.times[r.index]
	f.Still = r.stills
	f.Period = r.period
	f.Total = r.numbers[len(r.numbers)-1]
	r.index++

	// OpenCV aborts on a header that claims a huge size, so look at that first.
	header, err := readHeader(path)
	if err := checkSize(header.Width, header.Height); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	if !errors.Is(err, image.ErrFormat) {
		_ = r.picture.Close()
		r.picture = gocv.IMRead(path, gocv.IMReadAnyDepth|gocv.IMReadAnyColor)
		if !tiffComplaint.Match(r.log.Take()) && !r.picture.Empty() {
			r.narrow()
			if !pace.due(f.Time) {
				return nil, nil
			}
			return matPicture{r.picture}, checkSize(r.picture.Cols(), r.picture.Rows())
		}
	}
	f.Damage, f.Unreadable = filepath.Base(path)+" is unreadable", true
	return nil, nil
}

// narrow brings the picture to 8 bits. Sensors of 10 to 14 bits leave the top
// of a 16-bit file empty, so the brightest pixel so far sets the scale.
func (r *folder) narrow() {
	if r.picture.Type() != gocv.MatTypeCV16UC1 && r.picture.Type() != gocv.MatTypeCV16UC3 {
		r.depth = cmp.Or(r.depth, 8)
		return
	}
	if r.depth < 16 {
		values := r.picture.Reshape(1, 0)
		defer values.Close()
		_, brightest, _, _ := gocv.MinMaxLoc(values)
		r.depth = max(r.depth, 8, (bits.Len(uint(brightest))+1)&^1)
	}
	r.picture.ConvertToWithParams(&r.picture, gocv.MatTypeCV8U, 255/float32(int(1)<<r.depth-1), 0)
}

func (r *folder) close() { _ = r.picture.Close() }

package evaluate

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// A mask is bright on one frame's anomalies.
type mask struct {
	frame int
	image image.Image
	// empty is set only for masks that are read from arrays.
	empty bool
}

// A maskSequence yields a clip's masks in the order of their frames. An error names the file, and is the last thing
// yielded.
type maskSequence = iter.Seq2[mask, error]

var lastNumber = regexp.MustCompile(`(\d+)\D*$`)

// masksBeside yields the images in a clip's _gt folder, for the frame that each is named for.
func masksBeside(clip archive.Clip) maskSequence {
	return func(yield func(mask, error) bool) {
		dir := child(filepath.Dir(clip.Path), filepath.Base(clip.Name)+"_gt")
		if dir == "" {
			return
		}
		paths, err := archive.ListImages(dir)
		offset := 0
		for i := 0; i < len(paths) && err == nil; i++ {
			digits := lastNumber.FindStringSubmatch(filepath.Base(paths[i]))
			if digits == nil {
				err = fmt.Errorf("%s: a mask must be named for its frame's number", paths[i])
				break
			}
			frame, _ := strconv.Atoi(digits[1])
			if frame == 0 {
				offset = 1 // these count from zero
			}
			m := mask{frame: frame + offset}
			m.image, err = capture.ReadImage(paths[i])
			if err == nil && !yield(m, nil) {
				return
			}
		}
		if err != nil {
			yield(mask{}, err)
		}
	}
}

// arrayMasks yields those that read finds in a file, one at a time, since a clip's may fill gigabytes.
func arrayMasks(path string, read func(r io.Reader, yield func(*image.Gray) bool) error) maskSequence {
	return func(yield func(mask, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(mask{}, err)
			return
		}
		defer file.Close()
		frame := 0
		err = read(bufio.NewReader(file), func(picture *image.Gray) bool {
			frame++
			return yield(mask{frame, picture, slices.Max(picture.Pix) == 0}, nil)
		})
		if err != nil {
			yield(mask{}, fmt.Errorf("%s: %w", path, err))
		}
	}
}

// readMask reads a size's numbers, of so many bytes each, and marks those that are not zero.
func readMask(r io.Reader, size image.Point, width int, byColumn bool) (*image.Gray, error) {
	if min(size.X, size.Y, width) < 1 || width > 8 || float64(size.X)*float64(size.Y) > capture.MaxPixels {
		return nil, fmt.Errorf("a mask of %d×%d numbers of %d bytes is out of range", size.X, size.Y, width)
	}
	picture, data := image.NewGray(image.Rectangle{Max: size}), make([]byte, size.X*size.Y*width)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, errors.New("it is cut off")
	}
	for i, b := range data {
		if b == 0 {
			continue
		}
		at := i / width
		if byColumn {
			at = at%size.Y*size.X + at/size.Y
		}
		picture.Pix[at] = 255
	}
	return picture, nil
}

// npyMasks reads a NumPy array of frames, each a picture or a single flag.
func npyMasks(path string) maskSequence {
	return arrayMasks(path, func(r io.Reader, yield func(*image.Gray) bool) error {
		array, err := npy.NewReader(r)
		if err != nil {
			return err
		}
		about := array.Header.Descr
		shape := slices.Concat(about.Shape, []int{1, 1})
		if len(about.Shape) == 0 || len(about.Shape) > 3 || (about.Fortran && shape[1]*shape[2] > 1) {
			return fmt.Errorf("an array of shape %v is not one of frames, in C's order", about.Shape)
		}
		width, _ := strconv.Atoi(strings.Trim(about.Type, "'<>|=biuf")) // as in '<f8'
		for range shape[0] {
			picture, err := readMask(r, image.Pt(shape[2], shape[1]), width, false)
			if err != nil || !yield(picture) {
				return err
			}
		}
		return nil
	})
}

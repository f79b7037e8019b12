//go:build cgo && !noopencv

package capture

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"image"
	"io"
	"net"
	"os"
	"time"

	"gocv.io/x/gocv"
	"golang.org/x/sys/unix"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
)

// serveDecoder answers a [Decoder], and never returns.
func serveDecoder(output *os.File, log *libraryLog) {
	requests := make(chan request)
	go func() {
		// The parent's death closes this pipe, however stuck the decoding is.
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var r request
			if decoder.Decode(&r) != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	_, _ = unix.FcntlInt(output.Fd(), unix.F_SETPIPE_SZ, pipeSize) // a smaller pipe is only slower
	buffered := bufio.NewWriterSize(output, pipeSize)
	c := child{output: buffered, replies: gob.NewEncoder(buffered), log: log, halved: gocv.NewMat(), grey: gocv.NewMat(), scaled: gocv.NewMat(), colouriser: newColouriser()}
	for r := range requests {
		end := reply{End: true}
		if err := c.decode(Source{location: r.Location}, r.Options); err != nil {
			_, end.Damaged = errors.AsType[damage](err)
			end.Failure = err.Error()
		}
		if c.replies.Encode(&end) != nil || buffered.Flush() != nil {
			os.Exit(1)
		}
	}
}

// damage is the child's side of a [DamageError].
type damage string

func (d damage) Error() string { return string(d) }

// A reader reads one kind of source.
type reader interface {
	// next fills in a frame's Time, Total and damage. It returns its picture only
	// if that is readable and due. The end is io.EOF.
	next(f *Frame, pace *pacer) (*gocv.Mat, error)
	close()
}

type child struct {
	output               *bufio.Writer
	replies              *gob.Encoder
	log                  *libraryLog
	halved, grey, scaled gocv.Mat
	colouriser           *colouriser
}

func (c *child) open(source Source, fps float64) (reader, error) {
	c.log.reset()
	if isDir(source.location) {
		return openFolder(source.location, fps, c.log)
	}
	return openVideo(source, fps, c.log)
}

func (c *child) decode(source Source, o Options) error {
	r, err := c.open(source, o.FPS)
	if err != nil {
		return err
	}
	defer r.close()

	pace, least := pacer{every: o.EveryFrame}, detect.WorkingPixels
	if o.EveryFrame || o.Unenlarged {
		least = 0
	}
	live, spent := source.IsLive(), cpuTime()
	var unshown string // damage to skipped frames, which shows in the next picture
	for number := 1; ; number++ {
		f := Frame{Number: number}
		picture, err := r.next(&f, &pace)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var pix, planes []uint8
		var colourSize image.Point
		if !f.Unreadable {
			unshown = cmp.Or(unshown, f.Damage)
		}
		if picture != nil {
			f.Damage, unshown = unshown, ""
			f.Size = image.Pt(picture.Cols(), picture.Rows())
			if o.Grid == (core.Grid{}) {
				o.Grid = detect.GridFor(f.Size)
			}
			f.Grid = o.Grid
			small := c.halve(*picture, o.Grid.Size())
			if pix, err = c.convert(small, o.Grid.Size()); err != nil {
				return err
			}
			if o.PicturePixels > 0 {
				colourSize = fitPicture(f.Size, o.PicturePixels, least)
				if colourSize.X > small.Cols() {
					small = *picture
				}
				if planes, err = c.colouriser.convert(small, colourSize); err != nil {
					return err
				}
			}
			f.Cost = cpuTime() - spent
			spent += f.Cost
		}
		if err := c.replies.Encode(&reply{Frame: f, Pixels: len(pix), PictureSize: colourSize}); err != nil {
			return err
		}
		if _, err := (&net.Buffers{pix, planes}).WriteTo(c.output); err != nil {
			return err
		}
		// A camera's frames must not wait. A recording's small ones go several to a write.
		if live {
			if err := c.output.Flush(); err != nil {
				return err
			}
		}
	}
}

// cpuTime returns how much the process has used.
func cpuTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}

// halve brings a large picture nearer to a size. OpenCV averages 2×2 pixels many
// times faster than it does any other area.
func (c *child) halve(picture gocv.Mat, size image.Point) gocv.Mat {
	for picture.Cols() >= 3*size.X && picture.Rows() >= 3*size.Y {
		gocv.Resize(picture, &c.halved, image.Pt(picture.Cols()/2, picture.Rows()/2), 0, 0, gocv.InterpolationArea)
		picture = c.halved
	}
	return picture
}

// convert returns an 8-bit picture in grey, at the given size.
func (c *child) convert(picture gocv.Mat, size image.Point) ([]uint8, error) {
	if picture.Channels() > 1 {
		gocv.CvtColor(picture, &c.grey, gocv.ColorBGRToGray)
		picture = c.grey
	}
	if picture.Cols() == size.X && picture.Rows() == size.Y && picture.IsContinuous() {
		return picture.DataPtrUint8()
	}
	method := gocv.InterpolationArea
	if picture.Cols() < size.X {
		method = gocv.InterpolationLinear
	}
	gocv.Resize(picture, &c.scaled, size, 0, 0, method)
	return c.scaled.DataPtrUint8()
}

// A colouriser turns decoded frames into the planes of pictures.
type colouriser struct{ scaled, planes gocv.Mat }

func newColouriser() *colouriser { return &colouriser{gocv.NewMat(), gocv.NewMat()} }

// convert takes 8 bits of grey or BGR. The planes are valid until the next call.
func (d *colouriser) convert(frame gocv.Mat, size image.Point) ([]uint8, error) {
	gocv.Resize(frame, &d.scaled, size, 0, 0, gocv.InterpolationLinear)
	if frame.Channels() == 1 {
		gocv.CvtColor(d.scaled, &d.scaled, gocv.ColorGrayToBGR)
	}
	gocv.CvtColor(d.scaled, &d.planes, gocv.ColorBGRToYUVI420)
	return d.planes.DataPtrUint8()
}

//go:build cgo && !noopencv

package ffmpeg

// #include "ffmpeg.h"
import "C"

import (
	"errors"
	"image"
	"math"
	"runtime"
	"strings"
	"unsafe"

	"github.com/oddcam/oddcam/stream/internal/packets"
)

// A Frame is a decoded picture. What its methods return is valid until their next call.
type Frame struct {
	// Serial is that of the frame's packet.
	Serial int64
	// Size is that of the coded picture.
	Size image.Point
	// Damaged says that the decoder had to patch the picture up.
	Damaged bool

	raw   *C.AVFrame
	turns int
	// converted holds the picture as I420, for the colour or for a format with no plane of luma.
	converted *C.AVFrame
	converter *C.struct_SwsContext

	x, y                 axis
	means                []uint16
	grey, planes, turned []uint8
}

func newFrame(turns int) *Frame {
	return &Frame{raw: C.av_frame_alloc(), converted: C.av_frame_alloc(), turns: turns}
}

func (f *Frame) free() {
	raw, converted := f.raw, f.converted
	C.av_frame_free(&raw)
	C.av_frame_free(&converted)
	C.sws_freeContext(f.converter)
}

// PixelFormat returns FFmpeg's name for the frame's.
func (f *Frame) PixelFormat() string { return C.GoString(C.av_get_pix_fmt_name(int32(f.raw.format))) }

// Upright returns the size of the picture as it is shown.
func (f *Frame) Upright() image.Point { return f.turn(f.Size) }

// turn maps a size between the coded picture and the upright one.
func (f *Frame) turn(size image.Point) image.Point {
	return packets.Format{Size: size, Turns: f.turns}.Upright()
}

// Grey returns the upright picture in full-range grey, averaged down to a size that is no larger.
func (f *Frame) Grey(size image.Point) ([]uint8, error) {
	source, levels := f.raw, &videoLevels
	if !hasLumaPlane(source) {
		if err := f.convert(f.Size); err != nil {
			return nil, err
		}
		source = f.converted
	} else if name := f.PixelFormat(); source.color_range == C.AVCOL_RANGE_JPEG ||
		strings.HasPrefix(name, "yuvj") || name == "gray" {
		levels = &fullLevels
	}

	coded := f.turn(size)
	f.x.fit(f.Size.X, coded.X, wordTaps)
	f.y.fit(f.Size.Y, coded.Y, 1)
	f.means = resized(f.means, f.Size.X+wordTaps)
	f.grey = resized(f.grey, size.X*size.Y)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	C.oddcam_shrink((*C.uint8_t)(&f.grey[0]), source.data[0], source.linesize[0], C.int(f.Size.X),
		f.x.forC(&pinner), f.y.forC(&pinner), (*C.uint16_t)(&f.means[0]), (*C.uint8_t)(&levels[0]))
	if f.turns == 0 {
		return f.grey, nil
	}
	f.turned = appendTurned(f.turned[:0], f.grey, coded.X, coded, f.turns)
	return f.turned, nil
}

func hasLumaPlane(frame *C.AVFrame) bool {
	d := C.av_pix_fmt_desc_get(int32(frame.format))
	const other = C.AV_PIX_FMT_FLAG_RGB | C.AV_PIX_FMT_FLAG_PAL | C.AV_PIX_FMT_FLAG_BITSTREAM
	return d != nil && d.flags&other == 0 && d.comp[0].plane == 0 && d.comp[0].depth == 8 && d.comp[0].step == 1
}

// Colour returns the upright picture as I420 planes, at an even size.
func (f *Frame) Colour(size image.Point) ([]uint8, error) {
	coded := f.turn(size)
	if err := f.convert(coded); err != nil {
		return nil, err
	}
	f.planes = f.planes[:0]
	for i, planeSize := range []image.Point{coded, coded.Div(2), coded.Div(2)} {
		stride := int(f.converted.linesize[i])
		plane := unsafe.Slice((*uint8)(f.converted.data[i]), stride*planeSize.Y)
		f.planes = appendTurned(f.planes, plane, stride, planeSize, f.turns)
	}
	return f.planes, nil
}

func (f *Frame) convert(size image.Point) error {
	to, from := f.converted, f.raw
	if int(to.width) != size.X || int(to.height) != size.Y {
		C.av_frame_unref(to)
		to.format = C.AV_PIX_FMT_YUV420P
		to.width, to.height = C.int(size.X), C.int(size.Y)
		if err := check(C.av_frame_get_buffer(to, 0)); err != nil {
			return err
		}
	}
	f.converter = C.sws_getCachedContext(f.converter, from.width, from.height, int32(from.format),
		to.width, to.height, C.AV_PIX_FMT_YUV420P, C.SWS_BILINEAR, nil, nil, nil)
	if f.converter == nil {
		return errors.New("its pixel format cannot be converted")
	}
	return check(C.sws_scale(f.converter, &from.data[0], &from.linesize[0], 0, from.height, &to.data[0], &to.linesize[0]))
}

// appendTurned appends a plane, after some quarter turns clockwise.
func appendTurned(dst, plane []uint8, stride int, size image.Point, turns int) []uint8 {
	if turns == 0 {
		for y := range size.Y {
			dst = append(dst, plane[y*stride:][:size.X]...)
		}
		return dst
	}
	right, bottom := size.X-1, (size.Y-1)*stride
	walk := [4]struct{ corner, across, down int }{
		1: {bottom, -stride, 1}, 2: {bottom + right, -1, -stride}, 3: {right, stride, -1},
	}[turns]
	upright := packets.Format{Size: size, Turns: turns}.Upright()
	for y := range upright.Y {
		for x := range upright.X {
			dst = append(dst, plane[walk.corner+y*walk.down+x*walk.across])
		}
	}
	return dst
}

func resized[T any](s []T, n int) []T {
	if len(s) != n {
		return make([]T, n)
	}
	return s
}

// The levels map 16 times a mean of luma to a grey. Video leaves room at both ends of its range.
var (
	fullLevels  = levelsFor(0, 255)
	videoLevels = levelsFor(16, 235)
)

func levelsFor(black, white float64) (levels [16*255 + 1]uint8) {
	for i := range levels {
		levels[i] = uint8(min(max(math.Round((float64(i)/16-black)*255/(white-black)), 0), 255))
	}
	return levels
}

// An axis is the Go side of oddcam_axis.
type axis struct {
	from, taps int
	first      []int32
	weights    []uint16
}

// wordTaps is how many pixels of a row are summed by one multiplication.
const wordTaps = 4

// fit makes the axis average from so many inputs to so many outputs, with its weights in
// reversed groups. The last group may reach past the inputs, with weights of 0.
func (a *axis) fit(from, to, group int) {
	if a.from == from && len(a.first) == to {
		return
	}
	// In these units an input is to long, and an output from long.
	a.from, a.taps = from, 1
	for i := range to {
		a.taps = max(a.taps, ((i+1)*from-1)/to-i*from/to+1)
	}
	used := a.taps
	a.taps = (used + group - 1) / group * group
	a.first, a.weights = make([]int32, to), make([]uint16, to*a.taps)
	for i := range to {
		first := min(i*from/to, from-used)
		a.first[i] = int32(first)
		// Rounding the running share makes the weights add up exactly.
		share := func(input int) int { return (256*min(max(input*to-i*from, 0), from) + from/2) / from }
		for t := range a.taps {
			a.weights[i*a.taps+t/group*group+group-1-t%group] = uint16(share(first+t+1) - share(first+t))
		}
	}
}

func (a *axis) forC(pinner *runtime.Pinner) C.oddcam_axis {
	pinner.Pin(&a.first[0])
	pinner.Pin(&a.weights[0])
	return C.oddcam_axis{
		length: C.int(len(a.first)), taps: C.int(a.taps), first: (*C.int32_t)(&a.first[0]),
		weights: (*C.uint16_t)(&a.weights[0]),
	}
}

//go:build cgo && !noopencv

package render

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
)

// Roles returns the work of the package's child processes, for capture.Serve.
func Roles() map[string]child.Role {
	return map[string]child.Role{filmRole: serveFilm, evidenceRole: child.Answer(order.fill)}
}

func serveFilm(output *os.File, _ *child.Log) error {
	_ = syscall.Setpriority(syscall.PRIO_PGRP, 0, 10) // cameras come first
	interval, _ := time.ParseDuration(os.Args[2])
	err := encodeFilm(os.Args[1], interval, os.Stdin)
	if err != nil {
		fmt.Fprint(output, err)
	}
	return err
}

func (o order) fill() (a Found, err error) {
	if o.Scratch != "" {
		if a.File, err = reencode(o.Packets, o.Scratch); err == nil {
			return a, nil
		}
	}
	if o.Clip { // a copy that draws a complaint is better than no clip
		a.File, err = ffmpeg.CopyToMP4(o.Packets)
		return a, err
	}
	if o.Shot.Picture, a.At, err = o.findFrame(); err != nil {
		return a, err
	}
	a.File, a.Crop, err = o.Shot.snapshot(maxPixels, o.WithCrop)
	return a, err
}

// findFrame decodes the picture that is asked for.
func (o order) findFrame() (picture *Picture, at time.Duration, failure error) {
	times := o.Packets.Times()
	last := o.Packets.Packets[len(o.Packets.Packets)-1].Serial
	least := math.Inf(1)
	failure = errNotShown
	err := ffmpeg.Decode(o.Packets, func(f *ffmpeg.Frame) bool {
		isBest := o.Things == nil && f.Serial == last
		if o.Things != nil && times[f.Serial] >= 0 {
			small, err := f.Colour(o.Shot.Picture.Size)
			if err != nil {
				return true
			}
			inside, outside := o.mismatch(small)
			isBest = inside < least && isMatch(inside, outside)
			least = min(least, inside)
		}
		if isBest {
			picture, at = &Picture{Size: image.Pt(f.Upright().X&^1, f.Upright().Y&^1)}, times[f.Serial]
			picture.I420, failure = f.Colour(picture.Size)
			picture.I420 = slices.Clone(picture.I420) // the next frame takes its memory
		}
		return true
	})
	return picture, at, cmp.Or(err, failure)
}

//go:build cgo && !noopencv

package render

import (
	"encoding/gob"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
)

// Roles returns the work of the package's child processes, for capture.Serve.
func Roles() map[string]child.Role {
	return map[string]child.Role{filmRole: serveFilm, evidenceRole: serveEvidence}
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

// serveEvidence fills orders until its input ends.
func serveEvidence(output *os.File, _ *child.Log) error {
	orders, answers := gob.NewDecoder(os.Stdin), gob.NewEncoder(output)
	for {
		var o order
		if err := orders.Decode(&o); err != nil {
			return err
		}
		a, err := o.fill()
		if err != nil {
			a.Failure = err.Error()
		}
		if err := answers.Encode(a); err != nil {
			return err
		}
	}
}

func (o order) fill() (a answer, err error) {
	if o.Clip && o.Scratch != "" && startsOpen(o.Packets) {
		if a.File, err = reencode(o.Packets, o.Scratch); err == nil {
			return a, nil
		}
	}
	if o.Clip { // a copy that draws a complaint is better than no clip
		a.File, err = ffmpeg.CopyToMP4(o.Packets)
		return a, err
	}
	planes, size, err := ffmpeg.DecodeLast(o.Packets)
	if err != nil {
		return a, err
	}
	o.Shot.Picture = &Picture{size, planes}
	a.File, a.Crop, err = o.Shot.snapshot(maxPixels, o.WithCrop)
	return a, err
}

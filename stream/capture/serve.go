//go:build cgo && !noopencv

package capture

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

var errNoOpenCV error

// serve takes up a child's role, if there is one.
func serve(role string) {
	useOneThread()
	if role == "" {
		return
	}
	output, log, err := divertOutput()
	if err != nil {
		os.Exit(1)
	}
	if role == decoderRole {
		serveDecoder(output, log)
	}
	_ = syscall.Setpriority(syscall.PRIO_PGRP, 0, 10) // cameras come first
	interval, _ := time.ParseDuration(os.Args[2])
	if err := encodeFilm(os.Args[1], interval, os.Stdin); err != nil {
		fmt.Fprint(output, err)
		os.Exit(1)
	}
	os.Exit(0)
}

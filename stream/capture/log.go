//go:build cgo && !noopencv

package capture

import (
	"errors"
	"os"
	"regexp"

	"golang.org/x/sys/unix"
)

// A libraryLog collects what OpenCV prints, which must not mix with the child's replies.
type libraryLog struct {
	fd     int
	buffer [1 << 16]byte
}

// divertOutput points standard output and error at a log, and returns what was standard output.
func divertOutput() (*os.File, *libraryLog, error) {
	output, err := unix.Dup(unix.Stdout)
	if err != nil {
		return nil, nil, err
	}
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_NONBLOCK); err != nil {
		return nil, nil, err
	}
	err = errors.Join(unix.Dup3(pipe[1], unix.Stdout, 0), unix.Dup3(pipe[1], unix.Stderr, 0))
	return os.NewFile(uintptr(output), "replies"), &libraryLog{fd: pipe[0]}, err
}

// tiffComplaint matches a line such as "OpenCV TIFF: LZWDecode: Not enough data".
var tiffComplaint = regexp.MustCompile(`(?m)^OpenCV TIFF: \w+Decode:`)

// sawDamagedTIFF reports whether OpenCV has complained of one since the last call. It
// decodes such a file regardless, and gives no other sign.
func (l *libraryLog) sawDamagedTIFF() bool {
	n, _ := unix.Read(l.fd, l.buffer[:]) // an empty pipe is an error
	return n > 0 && tiffComplaint.Match(l.buffer[:n])
}

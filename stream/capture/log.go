//go:build cgo && !noopencv

package capture

import (
	"errors"
	"os"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"
)

// A libraryLog collects what OpenCV and FFmpeg print. It is the only sign of
// packet loss, and it may hold a password.
type libraryLog struct {
	fd     int
	buffer [1 << 16]byte
	// size is the last that the H.264 decoder has announced, if it is verbose,
	// and resized says that it has announced another before.
	size    string
	resized bool
}

// divertOutput points standard output and error at a log, and returns what was
// standard output.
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

// complaintLine matches FFmpeg's "[h264 @ 0x55d0] error while decoding MB" and
// libtiff's "OpenCV TIFF: LZWDecode: Not enough data".
var complaintLine = regexp.MustCompile(`(?m)^(?:\[([^ \]]+) @ 0x[0-9a-f]+\]|OpenCV TIFF: \w+Decode:) (.+)$`)

// A complaint is one line from a decoding library, with the part of FFmpeg that
// it is from, if any.
type complaint struct{ from, text string }

var (
	levelTag = regexp.MustCompile(`\[(panic|fatal|error|warning|info|verbose)\] `)
	newSize  = regexp.MustCompile(`Reinit context to (\d+x\d+)`)
)

// drain returns the complaints since the last call.
func (l *libraryLog) drain() []complaint {
	n, _ := unix.Read(l.fd, l.buffer[:]) // an empty pipe is an error
	if n <= 0 {
		return nil
	}
	var complaints []complaint
	for _, line := range complaintLine.FindAllStringSubmatch(string(l.buffer[:n]), -1) {
		if size := newSize.FindStringSubmatch(line[2]); size != nil {
			l.resized, l.size = l.resized || (l.size != "" && l.size != size[1]), size[1]
		}
		if level := levelTag.FindStringSubmatch(line[2]); level == nil || level[1] == "error" {
			complaints = append(complaints, complaint{line[1], strings.TrimSpace(levelTag.ReplaceAllString(line[2], ""))})
		}
	}
	return complaints
}

// reset discards what was said of earlier sources.
func (l *libraryLog) reset() {
	l.drain()
	l.size, l.resized = "", false
}

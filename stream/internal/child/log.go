package child

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// A Log collects what OpenCV prints, which must not mix with the child's replies.
type Log struct {
	fd     int
	buffer [1 << 16]byte
}

// divertOutput points standard output and error at a log, and returns what was standard output.
func divertOutput() (*os.File, *Log, error) {
	output, err := unix.Dup(unix.Stdout)
	if err != nil {
		return nil, nil, err
	}
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_NONBLOCK); err != nil {
		return nil, nil, err
	}
	err = errors.Join(unix.Dup3(pipe[1], unix.Stdout, 0), unix.Dup3(pipe[1], unix.Stderr, 0))
	return os.NewFile(uintptr(output), "replies"), &Log{fd: pipe[0]}, err
}

// Take returns what has been printed since the last call. It is valid until the next.
func (l *Log) Take() []byte {
	n, _ := unix.Read(l.fd, l.buffer[:]) // an empty pipe is an error
	return l.buffer[:max(n, 0)]
}

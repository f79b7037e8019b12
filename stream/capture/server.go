//go:build cgo && !noopencv

package capture

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// unaskedPicturePeriod is how often a picture is made though nobody looks, so that a camera
// which goes offline has a recent one to show.
const unaskedPicturePeriod = 30 * time.Second

// stillsFrom is the time between frames beyond which each gets a picture, for a time-lapse.
const stillsFrom = time.Second

// detailPixels bounds a frame's detail.
const detailPixels = 1920 * 1080

// damage is the child's side of a [DamageError].
type damage string

func (d damage) Error() string { return string(d) }

// A reader reads one kind of source.
type reader interface {
	// next fills in a frame's time, damage and packets. It returns the frame's picture only
	// if that is readable and due. The end is io.EOF.
	next(r *reply, pace *pacer) (picture, error)
	close()
}

// A server answers a [Decoder], in its child process.
type server struct {
	output    *bufio.Writer
	replies   *gob.Encoder
	log       *child.Log
	workspace *workspace
	wishes    atomic.Pointer[wishes]
	// unconfined is why Landlock failed, on a kernel that has it.
	unconfined error
}

func serveDecoder(output *os.File, log *child.Log) error {
	_, _ = unix.FcntlInt(output.Fd(), unix.F_SETPIPE_SZ, pipeSize) // a smaller pipe is only slower
	buffered := bufio.NewWriterSize(output, pipeSize)
	c := &server{output: buffered, replies: gob.NewEncoder(buffered), log: log, workspace: newWorkspace()}
	requests := make(chan request, 1)
	go c.readRequests(requests)
	for r := range requests {
		end := reply{End: true}
		if err := c.decode(r); err != nil {
			_, end.Damaged = errors.AsType[damage](err)
			end.WrongLogin = errors.Is(err, ErrWrongLogin)
			end.Failure = err.Error()
		}
		if err := errors.Join(c.replies.Encode(&end), buffered.Flush()); err != nil {
			return err
		}
	}
	return nil
}

// readRequests ends the process when the parent's death closes the pipe, however stuck the decoding is.
func (c *server) readRequests(requests chan<- request) {
	decoder := gob.NewDecoder(os.Stdin)
	for {
		var r request
		if decoder.Decode(&r) != nil {
			os.Exit(0)
		}
		if r.Confine != nil {
			c.unconfined = child.Confine(*r.Confine)
		}
		c.wishes.Store(&r.Wishes)
		if r.Location != "" {
			requests <- r
		}
	}
}

func (c *server) decode(asked request) error {
	if c.unconfined != nil {
		return c.unconfined
	}
	source := Source{location: asked.Location, settings: asked.Settings}
	in, err := open(source, asked, c.log)
	if err != nil {
		return err
	}
	defer in.close()

	s := stream{server: c, request: asked, spent: cpuTime()}
	live, pace := source.IsLive(), pacer{every: asked.EveryFrame, next: asked.From}
	for number := 1; ; number++ {
		r := reply{Number: number}
		p, err := in.next(&r, &pace)
		if errors.Is(err, io.EOF) || (err == nil && asked.Until > 0 && r.Time >= asked.Until) {
			return nil
		} else if err != nil {
			return err
		}
		if r.Idle {
			number--
			r.Number = number
			if err := s.sendIdle(&r); err != nil {
				return err
			}
			continue
		}
		if r.Time < asked.From && !asked.Packets { // whose key frame may come before
			continue
		}
		if err := s.send(&r, p); err != nil || (asked.Measures && p != nil && r.Total > 0) {
			return err
		}
		// A recording's frames go as many to a write as fit.
		if live && (p != nil || asked.PacketsOnly) && s.endsBatch(&r) {
			if err := c.output.Flush(); err != nil {
				return err
			}
		}
	}
}

// A stream is the child's state while it sends one source's frames.
type stream struct {
	*server
	request request
	// spent is the process's CPU time at the last picture.
	spent time.Duration
	// unshown is damage to skipped frames, which shows in the next picture.
	unshown string
	// copyable says that clips are cut from packets, and so need no pictures. That holds while the
	// bytes since the last key frame fit in a ring.
	copyable    bool
	sinceKey    int
	nextUnasked time.Duration
	nextDetail  time.Duration
	// batched counts the pictures that wait to be written, of which the first is of batchStart.
	batched    int
	batchStart time.Duration
	// pictured is the time of the last picture, and gap how long that was after the one before.
	pictured, gap time.Duration
	// idle says that the last reply was.
	idle bool
}

// sendIdle writes an idle reply. It may wait in a batch with the picture that it follows.
func (s *stream) sendIdle(r *reply) error {
	waits := s.batched > 0 && !s.idle
	s.idle = true
	if err := s.replies.Encode(r); err != nil || waits {
		return err
	}
	s.batched = 0
	return s.output.Flush()
}

// endsBatch reports whether a camera's picture must be written now, with those that wait.
func (s *stream) endsBatch(r *reply) bool {
	if s.batched == 0 {
		s.batchStart = r.Time
	}
	s.batched++
	next := r.Time + max(r.Period, s.gap, detect.Interval)
	if s.wishes.Load().Batched && r.Number > 1 && next-s.batchStart <= BatchTime {
		return false
	}
	s.batched = 0
	return true
}

// send writes a reply, and after it the frame's picture unless that is nil.
func (s *stream) send(r *reply, p picture) (err error) {
	if r.Format != nil {
		s.copyable = r.Format.Copyable()
	}
	for _, packet := range r.Packets {
		if packet.Key {
			s.sinceKey = 0
		}
		s.sinceKey += len(packet.Data)
	}
	if !r.Unreadable {
		s.unshown = cmp.Or(s.unshown, r.Damage)
	}
	s.idle = false
	var pix, planes []uint8
	if p != nil {
		s.gap = r.Time - s.pictured
		s.pictured = r.Time
		r.Damage, s.unshown = s.unshown, ""
		pix, planes, err = s.convert(r, p)
		if err != nil {
			return err
		}
		if s.wishes.Load().Details && r.Time >= s.nextDetail {
			s.nextDetail = r.Time.Truncate(detect.DetailPeriod) + detect.DetailPeriod
			r.DetailSize = render.Fit(r.Size, detailPixels, 0)
		}
		r.Cost = cpuTime() - s.spent
		s.spent += r.Cost
	}
	if err := s.replies.Encode(r); err != nil {
		return err
	}
	if _, err = (&net.Buffers{pix, planes}).WriteTo(s.output); err != nil || r.DetailSize.X == 0 {
		return err
	}
	if planes, err = p.colour(s.workspace, r.DetailSize); err == nil { // in the memory of the last
		_, err = s.output.Write(planes)
	}
	return err
}

// convert returns a picture in grey and, if it is wanted, in colour.
func (s *stream) convert(r *reply, p picture) (pix, planes []uint8, err error) {
	o := &s.request
	r.Size = p.size()
	if o.Grid == (core.Grid{}) {
		o.Grid = detect.GridFor(r.Size)
	}
	r.Grid = o.Grid
	pix, err = p.grey(s.workspace, o.Grid.Size())
	r.Pixels = len(pix)
	unwanted := s.copyable && s.sinceKey <= packets.KeptBytes && !s.wishes.Load().Looking &&
		r.Time < s.nextUnasked && s.gap <= stillsFrom
	if err != nil || o.PicturePixels == 0 || unwanted {
		return pix, nil, err
	}
	s.nextUnasked = r.Time + unaskedPicturePeriod
	r.PictureSize = render.Fit(r.Size, o.PicturePixels, 0)
	planes, err = p.colour(s.workspace, r.PictureSize)
	return pix, planes, err
}

// cpuTime returns how much the process has used.
func cpuTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}

//go:build cgo && !noopencv

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

const (
	// A camera that flags no key frame in keyFrameWait is decoded regardless. A smart codec may send
	// one only each minute.
	keyFrameWait = 75 * time.Second
	// While packets are passed over, a sign of life goes out each idlePeriod.
	idlePeriod = time.Second
	// A picture with this many times the detector's pixels is averaged down so far that the
	// edges of its blocks do not show, with or without the loop filter.
	unfilteredFrom = 2.5
	// mostUndecoded bounds the packets that may go by with no frame.
	mostUndecoded = 1000
)

// A video reads a file or a network stream, through FFmpeg's libraries.
type video struct {
	input   *input
	decoder *ffmpeg.Decoder
	request request
	clock   clock
	live    bool
	opened  time.Time
	// intraOnly says that a frame which is not due need not be decoded.
	intraOnly bool
	// sought says that the next frame's time is to be read from its stamp.
	sought bool
	// passed counts the packets of a file of which only key frames are read, and the next is due at nextKey.
	passed  int
	nextKey time.Duration

	// lag is a camera's. Its latest packet came at arrived, and skipped have been passed over since the last frame.
	lag     lag
	arrived time.Time
	skipped int

	// serial is that of the last packet. stamps holds the time stamps of those being decoded.
	serial int64
	stamps map[int64]stamp
	// unsent holds the packets that have yet to go to the parent, if it wants them.
	unsent []packets.Packet
	// read counts frames, and size is that of the first.
	read int
	size image.Point
	// fault is what has gone wrong since the last frame, and end is why no packet is left.
	fault string
	end   error
	// resized is not empty once the pictures have changed their size.
	resized damage
}

type stamp struct {
	time  time.Duration
	timed bool
}

func newVideo(source Source, in *input, r request) (reader, error) {
	v := &video{
		input: in, request: r, live: source.IsLive(), opened: time.Now(), stamps: map[int64]stamp{},
		clock: newClock(r.FPS, in.fps, source.IsLive()), intraOnly: ffmpeg.IsIntraOnly(in.format.Codec),
	}
	if in.poller != nil {
		in.poller.digest = r.Seen
	}
	// A file that cannot seek is read from its start.
	v.sought = r.From > 0 && in.file != nil && in.frames > 0 &&
		in.file.MoveTo(time.Duration(float64(r.From)*v.stretch())) == nil
	v.clock.byArrival = v.live && v.intraOnly // MJPEG has no time stamps, whatever it claims
	err := checkSize(in.format.Size.X, in.format.Size.Y)
	if err == nil {
		v.decoder, err = ffmpeg.NewDecoder(in.format, in.file, ffmpeg.DecoderOptions{
			Hardware: source.settings.Hardware, MaxPixels: 2 * MaxPixels,
		})
	}
	if err != nil {
		in.close()
		return nil, err
	}
	return v, nil
}

func (v *video) next(r *reply, pace *pacer) (picture, error) {
	// Where no frame refers to another, a packet's time says whether to decode it.
	var timed bool
	for range mostUndecoded {
		frame, err := v.decoder.Receive()
		v.noteFault(err)
		if frame != nil {
			return v.show(r, frame, timed || v.stamp(r, frame.Serial, pace))
		}
		if v.end != nil {
			return nil, v.ending()
		}
		p, err := v.readUseful()
		if errors.Is(err, errIdle) {
			return nil, v.idle(r)
		}
		v.end = err
		if err != nil {
			v.decoder.Flush()
			continue
		}
		v.admit(&p)
		if v.request.Measures && v.read > 0 {
			r.Period = v.clock.step
			return nil, nil
		} else if v.request.PacketsOnly && v.read > 0 {
			return v.pass(r, p)
		}
		if v.intraOnly {
			timed = v.stamp(r, p.Serial, pace)
			if !timed {
				v.read++
				return nil, nil
			}
		}
		err = v.decoder.Send(p, v.input.file != nil && v.input.file.Hidden())
		if !v.isSparse() { // or else the decoder misses the frames between
			v.noteFault(err)
		}
		v.keep(p)
	}
	return nil, errors.New("none of its frames can be decoded")
}

// idle fills in the reply of a source that has answered, and has no new picture yet.
func (v *video) idle(r *reply) error {
	r.Idle, r.Time = true, v.clock.now
	if v.input.poller == nil || !v.input.poller.polling {
		return nil
	}
	if v.fault != "" { // ending the attempt has it tried again now, and not a period later
		return errors.New(v.fault)
	}
	r.Digest = v.input.poller.digest
	v.clock.byArrival = true
	return nil
}

// isPolled reports whether the source is known to give one picture a request.
func (v *video) isPolled() bool {
	return v.input.poller != nil && (v.input.poller.polling || v.request.Seen != 0)
}

// readUseful returns the next packet that is to be decoded. Of a camera's it passes over those before
// the first key frame, which would decode to grey, and those that there is no time for.
func (v *video) readUseful() (packets.Packet, error) {
	if v.isSparse() {
		return v.readKey()
	}
	for began := time.Now(); time.Since(began) < idlePeriod; {
		work := time.Since(v.arrived)
		p, err := v.input.read()
		if err != nil || !v.live {
			return p, err
		}
		v.arrived = time.Now()
		isKey := p.Key || v.intraOnly
		switch {
		case v.serial == 0 && !isKey && time.Since(v.opened) < keyFrameWait:
		case p.Timed && !v.clock.byArrival && !v.lag.admits(p.Time, work, isKey):
			v.skipped++
		default:
			return p, nil
		}
	}
	return packets.Packet{}, errIdle
}

func (v *video) isSparse() bool { return v.request.KeyFramesEach > 0 && v.input.file != nil }

// readKey returns a file's next key frame that is due.
func (v *video) readKey() (packets.Packet, error) {
	for {
		p, err := v.input.read()
		if !p.Timed {
			p.Time, p.Timed = v.input.file.Start+time.Duration(float64(v.passed)*float64(v.clock.step)*v.stretch()), true
		}
		v.passed++
		if at := p.Time - v.input.file.Start; err != nil || ((p.Key || v.intraOnly) && at >= v.nextKey) {
			v.nextKey = at + time.Duration(float64(v.request.KeyFramesEach)*v.stretch())
			return p, err
		}
	}
}

// admit numbers a packet that is to be decoded.
func (v *video) admit(p *packets.Packet) {
	v.serial++
	p.Serial, p.Key = v.serial, p.Key || v.intraOnly
	v.stamps[p.Serial] = stamp{p.Time, p.Timed}
	delete(v.stamps, p.Serial-mostUndecoded)
	if p.Corrupt {
		v.fault = cmp.Or(v.fault, "a packet is damaged")
	}
}

func (v *video) noteFault(err error) {
	if err != nil {
		v.fault = cmp.Or(v.fault, "a frame cannot be decoded: "+err.Error())
	}
}

func (v *video) keep(p packets.Packet) {
	if v.request.Packets {
		v.unsent = append(v.unsent, p)
	}
}

// stretch returns the file's own time over that of its frames.
func (v *video) stretch() float64 {
	if v.request.FPS > 0 && v.input.fps > 0 {
		return v.request.FPS / v.input.fps
	}
	return 1
}

// stamp fills in a frame's time, and reports whether the frame is due.
func (v *video) stamp(r *reply, serial int64, pace *pacer) bool {
	if v.isSparse() {
		r.Time = max(0, time.Duration(float64(v.stamps[serial].time-v.input.file.Start)/v.stretch()))
		r.Period, r.Total = v.clock.step, v.input.frames
		delete(v.stamps, serial)
		return true
	}
	// A file may begin between two key frames, and a player counts the time until it has a picture.
	if first := v.stamps[serial]; v.input.file != nil && v.clock.arrival.IsZero() && (v.sought || first.timed) {
		v.clock.now = max(0, time.Duration(float64(first.time-v.input.file.Start)/v.stretch()))
		v.read = int(v.clock.now / v.clock.step) // so that damage is named by its frame in the file
	}
	r.Time = v.clock.tick(v.stamps[serial].time, v.stamps[serial].timed, time.Now())
	r.Period, r.Total = v.clock.step, v.input.frames
	r.Bursts = v.input.bursts
	delete(v.stamps, serial)
	return pace.due(r.Time)
}

// show fills in the rest of the reply for a decoded frame, and returns its picture if that is due.
func (v *video) show(r *reply, frame *ffmpeg.Frame, due bool) (picture, error) {
	if v.size == (image.Point{}) {
		if err := v.begin(r, frame); err != nil {
			return nil, err
		}
	}
	v.read++
	if frame.Size != v.size {
		v.resized = cmp.Or(v.resized, damage(fmt.Sprintf("the resolution changed at frame %d", v.read)))
	}
	if v.resized != "" && v.live {
		return nil, v.resized
	} else if v.resized != "" {
		r.Damage, r.Unreadable = string(v.resized), true
		v.unsent = nil
		return nil, nil
	}

	if frame.Damaged {
		v.fault = cmp.Or(v.fault, "a part of a frame is missing")
	}
	if v.fault != "" && v.isPolled() {
		return nil, errors.New(v.fault) // so that it is asked for again
	}
	if v.read > 1 || !v.live { // joining a stream may draw a complaint
		r.Damage = v.fault
	}
	if v.end == nil {
		v.fault = "" // a fault at the very end says that the file broke off
	}
	r.Skipped, v.skipped = v.skipped, 0
	r.Packets, r.Shown = v.unsent, frame.Serial
	v.unsent = nil
	if !due || v.request.PacketsOnly {
		return nil, nil
	}
	return framePicture{frame}, nil
}

// begin learns from the first frame what the container may not have said.
func (v *video) begin(r *reply, frame *ffmpeg.Frame) error {
	v.size = frame.Size
	if v.input.file != nil {
		r.Created = v.input.file.Created
	}
	format := v.input.format
	format.Size, format.PixelFormat = frame.Size, frame.PixelFormat()
	if v.request.Packets {
		r.Format = &format
	}
	// Pictures that people will keep are decoded in full.
	forPeople := v.request.EveryFrame || v.request.PicturePixels > 640*360
	if float64(frame.Size.X*frame.Size.Y) >= unfilteredFrom*detect.WorkingPixels && !forPeople {
		v.decoder.SkipLoopFilter()
	}
	return checkSize(frame.Size.X, frame.Size.Y)
}

// pass fills in the reply for a packet that is not decoded. Its time counts from the first frame's.
func (v *video) pass(r *reply, p packets.Packet) (picture, error) {
	r.Time = time.Since(v.clock.arrival)
	if p.Timed && !v.clock.byArrival {
		r.Time = p.Time - v.clock.stamp
	}
	r.Packets, r.Shown = slices.Concat(v.unsent, []packets.Packet{p}), p.Serial
	v.unsent = nil
	return nil, nil
}

// ending says why there is no next frame.
func (v *video) ending() error {
	switch {
	case errors.Is(v.end, ErrWrongLogin), errors.Is(v.end, errText):
		return v.end
	case v.isPolled() && v.input.poller.opened == nil:
		return v.end // the request itself failed
	case v.live:
		return errors.New("the stream stopped")
	case v.size == image.Point{}:
		return errors.New("not a video, or no frame of it can be decoded")
	case v.resized != "":
		return v.resized
	case !errors.Is(v.end, io.EOF):
		return damage(fmt.Sprintf("truncated or damaged after frame %d (%v)", v.read, v.end))
	case v.fault != "":
		return damage(fmt.Sprintf("truncated or damaged after frame %d (%s)", v.read, v.fault))
	}
	return io.EOF
}

func (v *video) close() {
	v.decoder.Close()
	v.input.close()
}

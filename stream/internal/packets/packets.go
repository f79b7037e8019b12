// Package packets keeps a source's own compressed video for a few seconds, so that evidence
// can be cut from it with no encoding.
package packets

import (
	"image"
	"slices"
	"sync"
	"time"
)

const (
	// KeptBytes is the most that a ring keeps.
	KeptBytes = 16 << 20
	// It keeps keptFor, and back to the key frame before that.
	keptFor = 7 * time.Second
	// An excerpt shows at most mostSpare more than it was asked for.
	mostSpare = 6 * time.Second
	// mostReordered is how many packets may be decoded ahead of one that is shown first.
	mostReordered = 16
)

// A Format is what a decoder or a container needs to know of some packets.
type Format struct {
	// Codec and PixelFormat are FFmpeg's names.
	Codec, PixelFormat string
	Extradata          []byte
	// Size is that of the coded picture, and Turns the quarter turns clockwise that set it upright.
	Size  image.Point
	Turns int
}

// Copyable reports whether the packets can go into a clip as they are, for browsers to play.
func (f Format) Copyable() bool {
	usual := f.PixelFormat == "yuv420p" || f.PixelFormat == "yuvj420p" || f.PixelFormat == "nv12"
	return f.Codec == "hevc" || (f.Codec == "h264" && usual)
}

// Upright returns the size of the picture as it is shown.
func (f Format) Upright() image.Point {
	if f.Turns%2 == 1 {
		return image.Pt(f.Size.Y, f.Size.X)
	}
	return f.Size
}

// A Packet is one compressed frame. Its data never changes.
type Packet struct {
	// Serial counts a stream's packets from 1, in the order of decoding.
	Serial int64
	Data   []byte
	Key    bool
	// Time is the frame's place in the stream, if Timed.
	Time  time.Duration
	Timed bool
	// Corrupt says that some of the data was lost on its way.
	Corrupt bool
}

// A Ring holds the latest packets of one stream, from a key frame on. It is safe for concurrent use.
type Ring struct {
	format Format

	mu      sync.Mutex
	packets []Packet
	bytes   int
}

// NewRing returns an empty ring.
func NewRing(f Format) *Ring { return &Ring{format: f} }

// Append adds the next packet, whose time is given when its frame is shown.
func (r *Ring) Append(p Packet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.packets) == 0 && !p.Key {
		return
	}
	p.Timed = false
	r.packets = append(r.packets, p)
	r.bytes += len(p.Data)
	for r.bytes > KeptBytes {
		r.dropBefore(r.secondKey())
	}
}

// Show gives a packet its time, and returns a cursor on it.
func (r *Ring) Show(serial int64, at time.Duration) Cursor {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, ok := r.find(serial); ok {
		r.packets[i].Time, r.packets[i].Timed = at, true
	}
	for {
		second := r.secondKey()
		if second == len(r.packets) || !r.packets[second].Timed || at-r.packets[second].Time < keptFor {
			return Cursor{r, serial, at}
		}
		r.dropBefore(second)
	}
}

func (r *Ring) find(serial int64) (int, bool) {
	return slices.BinarySearchFunc(r.packets, serial, func(p Packet, serial int64) int { return int(p.Serial - serial) })
}

// secondKey returns the index of the second key frame, or the number of packets.
func (r *Ring) secondKey() int {
	for i := 1; i < len(r.packets); i++ {
		if r.packets[i].Key {
			return i
		}
	}
	return len(r.packets)
}

func (r *Ring) dropBefore(end int) {
	for _, p := range r.packets[:end] {
		r.bytes -= len(p.Data)
	}
	r.packets = slices.Delete(r.packets, 0, end)
}

// A Cursor is one frame's place in a ring. The zero value is of a source that has no packets.
type Cursor struct {
	ring   *Ring
	serial int64
	time   time.Duration
}

// Format returns that of the cursor's stream, or the zero value.
func (c Cursor) Format() Format {
	if c.ring == nil {
		return Format{}
	}
	return c.ring.format
}

// Copyable reports whether a clip can be cut from the cursor's stream, and its key frame is still there.
func (c Cursor) Copyable() bool {
	if !c.Format().Copyable() {
		return false
	}
	c.ring.mu.Lock()
	defer c.ring.mu.Unlock()
	_, isKept := c.ring.find(c.serial)
	return isKept
}

// Excerpt returns the packets up to the cursor's frame, from the last key frame that is at
// least lead before it, or else from the oldest. It returns nil if the frame is not in the ring.
func (c Cursor) Excerpt(lead time.Duration) *Excerpt {
	if c.ring == nil {
		return nil
	}
	r := c.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	last, ok := r.find(c.serial)
	if !ok {
		return nil
	}
	first := 0
	for i, p := range r.packets[:last+1] {
		if p.Key && p.Timed && p.Time <= c.time-lead {
			first = i
		}
	}
	e := &Excerpt{Format: r.format, ring: r, start: r.packets[first].Time, end: c.time}
	if c.time-e.start > lead+mostSpare {
		e.Hidden, e.start = c.time-lead-e.start, c.time-lead
	}
	for _, p := range r.packets[first : last+1] {
		e.add(p)
	}
	return e
}

// An Excerpt is a run of packets that starts with a key frame.
type Excerpt struct {
	Format  Format
	Packets []Packet
	Bytes   int
	// Hidden is how much at its start is only there to decode the rest.
	Hidden time.Duration

	ring *Ring
	// start is the time of the first frame that is shown, and end that of the
	// last frame that it must have.
	start, end time.Duration
}

func (e *Excerpt) add(p Packet) {
	e.Packets = append(e.Packets, p)
	e.Bytes += len(p.Data)
}

// Extend adds the packets up to a later cursor, and returns how long it then is.
// Keep says that the excerpt must not be trimmed to before it. Ok is false if the cursor is
// of another stream, or packets have been missed.
func (e *Excerpt) Extend(to Cursor, keep bool) (length time.Duration, ok bool) {
	if to.ring != e.ring {
		return 0, false
	}
	r := e.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	// Frames that are shown late have been given their times since they were added.
	for i := max(0, len(e.Packets)-mostReordered); i < len(e.Packets); i++ {
		if at, found := r.find(e.Packets[i].Serial); found {
			e.Packets[i] = r.packets[at]
		}
	}
	last, ok := r.find(e.Packets[len(e.Packets)-1].Serial)
	for i := last + 1; ok && i < len(r.packets) && r.packets[i].Serial <= to.serial; i++ {
		e.add(r.packets[i])
	}
	if keep {
		e.end = to.time
	}
	return to.time - e.start, ok
}

// Trim drops the packets that are more than tail after the last frame that must be kept, and those
// that are shown before the first: in an open group of pictures, they need the group before.
func (e *Excerpt) Trim(tail time.Duration) {
	key := e.Packets[0]
	e.Packets = slices.DeleteFunc(e.Packets, func(p Packet) bool { return p.Timed && key.Timed && p.Time < key.Time })
	for len(e.Packets) > 1 {
		last := e.Packets[len(e.Packets)-1]
		if last.Timed && last.Time <= e.end+tail {
			return
		}
		e.Packets = e.Packets[:len(e.Packets)-1]
		e.Bytes -= len(last.Data)
	}
}

// Stamps returns when each packet is shown and when it is decoded, from the excerpt's start. Those of
// hidden frames are negative.
// Decoding times rise strictly, and none is after its time of showing.
func (e *Excerpt) Stamps() (shown, decoded []time.Duration) {
	const tick = time.Millisecond
	for i, p := range e.Packets {
		at := p.Time - e.Packets[0].Time - e.Hidden
		if i > 0 && !p.Timed { // its frame could not be decoded
			at = shown[i-1]
		}
		for slices.Contains(shown[max(0, i-mostReordered):], at) {
			at += tick
		}
		shown = append(shown, at)
	}
	decoded = slices.Sorted(slices.Values(shown))
	var delay time.Duration
	for i := range decoded {
		if i > 0 {
			decoded[i] = max(decoded[i], decoded[i-1]+tick/10)
		}
		delay = max(delay, decoded[i]-shown[i])
	}
	for i := range decoded {
		decoded[i] -= delay
	}
	return shown, decoded
}

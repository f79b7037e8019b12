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
	// Filmed is when the camera says that it took the frame, by RTCP, or zero.
	Filmed time.Time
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
	cursor := Cursor{ring: r, serial: serial, time: at}
	if i, ok := r.find(serial); ok {
		r.packets[i].Time, r.packets[i].Timed = at, true
		cursor.filmed = r.packets[i].Filmed
	}
	for {
		second := r.secondKey()
		if second == len(r.packets) || !r.packets[second].Timed || at-r.packets[second].Time < keptFor {
			return cursor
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
	filmed time.Time
	// twin is not nil if the cursor stands for a frame of another stream.
	twin *Twin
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
	e := &Excerpt{Format: r.format, ring: r, start: r.packets[first].Time, end: c.time, Twin: c.twin}
	if c.time-e.start > lead+mostSpare {
		e.Hidden, e.start = c.time-lead-e.start, c.time-lead
	}
	for _, p := range r.packets[first : last+1] {
		e.add(p)
	}
	return e
}

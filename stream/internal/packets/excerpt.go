package packets

import (
	"slices"
	"time"
)

// An Excerpt is a run of packets that starts with a key frame.
type Excerpt struct {
	Format  Format
	Packets []Packet
	Bytes   int
	// Hidden is how much at its start is only there to decode the rest.
	Hidden time.Duration
	// Twin is not nil if it stands for frames of another stream.
	Twin *Twin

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

// Join adds the packets of the next file, whose times count from so much later. Files that overlap are not mixed.
func (e *Excerpt) Join(next *Excerpt, later time.Duration) {
	const tick = time.Millisecond
	later = max(later, e.end+tick-next.Packets[0].Time)
	for _, p := range next.Packets {
		p.Time += later
		e.add(p)
	}
	e.end = next.end + later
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

// Times returns when each packet is shown, as [Excerpt.Stamps] does, by its serial.
func (e *Excerpt) Times() map[int64]time.Duration {
	times := map[int64]time.Duration{}
	shown, _ := e.Stamps()
	for i, p := range e.Packets {
		times[p.Serial] = shown[i]
	}
	return times
}

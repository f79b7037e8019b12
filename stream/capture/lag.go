package capture

import "time"

// Decoding is given up at mostLag behind a camera, until a key frame that is less than caughtUp behind.
const mostLag, caughtUp = 2 * time.Second, 500 * time.Millisecond

// A lag is how far the work on a camera's packets has fallen behind them. Time spent waiting for one is
// no part of it, so a camera whose stamps run slow does not seem late.
type lag struct {
	behind, latest time.Duration
	started        bool
	// skipping says that packets are being passed over.
	skipping bool
}

// admits takes in a packet's stamp, and how long the work on the one before took. It reports whether to decode it.
func (l *lag) admits(stamp, work time.Duration, isKey bool) bool {
	// Frames that are shown late have earlier stamps, and a jump says nothing.
	advance := stamp - l.latest
	if !l.started || advance.Abs() > time.Minute {
		advance, l.latest, l.started = work, stamp, true
	}
	l.latest = max(l.latest, stamp)
	l.behind = max(0, l.behind+work-max(advance, 0))
	l.skipping = l.behind > mostLag || (l.skipping && (!isKey || l.behind >= caughtUp))
	return !l.skipping
}

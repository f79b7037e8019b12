package motion

import (
	"cmp"
	"context"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

const (
	// leastObservations is how much movement the first fit needs.
	leastObservations = 400
	// glimpse is in observations.
	glimpse, glimpseWait = 50, 10 * time.Minute
	// swapDelay is how many frames after its start a refit takes effect.
	swapDelay = 5
)

// A learner gathers the sample and runs refits beside the frame path.
type learner struct {
	fitter  fitter
	options options
	sample  *sample
	// trusted holds what was marked normal. Stale says that the baseline is of others.
	trusted []*flow.Segment
	stale   bool

	// watched is the footage learned from, and due is when the next refit starts, after the first.
	watched, due time.Duration
	// fitted is the sample's count of observations at the last refit.
	fitted  int64
	running *refit
	// quiet is how long nothing has moved in a vacant place.
	quiet time.Duration
}

// A refit reads the sample, which therefore stands still until it is collected.
type refit struct {
	cancel   context.CancelFunc
	done     chan struct{}
	delay    int
	baseline *Baseline
	err      error
}

// options are those of [Cue.Schedule].
type options struct {
	warmup, period time.Duration
	live           bool
}

// observe takes in a frame, given the baseline that is in use. It returns a new one when that is ready.
func (l *learner) observe(m flow.Frame, b *Baseline) (*Baseline, error) {
	l.watched += m.Elapsed
	if l.running != nil {
		return l.collect()
	}
	l.sample.add(m)
	switch vacant := b != nil && b.Vacant; {
	case vacant && l.awaitUse(m):
		l.start()
	case vacant && l.stale:
		return l.fitVacant(nil), nil
	case vacant:
	case l.stale, l.watched >= l.nextFit() && l.sample.count()-l.fitted >= leastObservations:
		l.start()
	case b == nil && l.sawTooLittle():
		l.sample.cut()
		return l.fitVacant(l.sample.segments), nil
	}
	return nil, nil
}

func (l *learner) nextFit() time.Duration { return cmp.Or(l.due, l.options.warmup) }

// trust replaces the trusted segments, given the baseline that is in use.
func (l *learner) trust(trusted []*flow.Segment, b *Baseline) {
	if mark := fingerprint(trusted); mark != fingerprint(l.trusted) || (b != nil && mark != b.Trusted) {
		l.stale = l.running != nil || (b != nil && mark != b.Trusted)
	}
	l.trusted = trusted
}

// cut says that the next frame does not follow on from the last.
func (l *learner) cut() {
	if l.running == nil {
		l.sample.cut()
	}
}

// schedule sets the next refit. They come each time the footage has doubled,
// until that is longer than their period.
func (l *learner) schedule() {
	l.fitted = l.sample.seen
	l.due = l.watched + min(l.watched, l.options.period)
}

func (l *learner) start() {
	l.sample.cut()
	l.schedule()
	ctx, cancel := context.WithCancel(context.Background())
	r := &refit{cancel: cancel, done: make(chan struct{}), delay: swapDelay}
	l.running, l.stale = r, false
	trusted := l.trusted
	go func() {
		defer close(r.done)
		r.baseline, r.err = l.fitter.fit(ctx, l.sample.segments, trusted)
	}()
}

func (l *learner) collect() (*Baseline, error) {
	r := l.running
	r.delay--
	if r.delay > 0 {
		return nil, nil
	}
	if l.options.live {
		select {
		case <-r.done:
		default:
			return nil, nil
		}
	}
	<-r.done
	l.stop()
	return r.baseline, r.err
}

// fitNow refits on the caller's goroutine.
func (l *learner) fitNow(ctx context.Context) (*Baseline, error) {
	l.stop()
	l.sample.cut()
	if size(l.sample.segments) < leastObservations {
		if l.watched < leastVacant {
			return nil, ErrTooLittleMotion
		}
		return l.fitVacant(l.sample.segments), nil
	}
	l.schedule()
	l.stale = false
	return l.fitter.fit(ctx, l.sample.segments, l.trusted)
}

// sawTooLittle reports whether the place is to be taken for vacant. After a glimpse of
// someone the warm-up goes on for a while, to see whether more come.
func (l *learner) sawTooLittle() bool {
	if l.sample.count() < glimpse {
		return l.watched >= l.nextFit()
	}
	return l.watched >= l.nextFit()+glimpseWait && l.sample.count() < leastObservations
}

func (l *learner) fitVacant(seen []*flow.Segment) *Baseline {
	l.stale = false
	return l.fitter.vacant(seen, l.trusted)
}

// stop abandons the running refit, if there is one.
func (l *learner) stop() {
	if l.running != nil {
		l.running.cancel()
		<-l.running.done
		l.running = nil
	}
}

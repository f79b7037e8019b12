package detect

import (
	"context"
	"time"

	"github.com/oddcam/oddcam/core"
)

const (
	// leastObservations is how much movement the first fit needs.
	leastObservations = 400
	// swapDelay is how many frames after its start a refit takes effect.
	swapDelay = 5
)

// A learner gathers the sample and runs refits beside the frame path.
type learner struct {
	fitter   fitter
	settings Settings
	sample   *sample
	// trusted holds what was marked normal. Stale says that the norm is of others.
	trusted []*take
	stale   bool

	// watched is the footage learned from, and due is when the next refit starts.
	watched, due time.Duration
	// fitted is the sample's count of observations at the last refit.
	fitted  int64
	running *refit
}

// A refit reads the sample, which therefore stands still until it is collected.
type refit struct {
	cancel context.CancelFunc
	done   chan struct{}
	delay  int
	norm   *norm
	err    error
}

func newLearner(grid core.Grid, settings Settings) *learner {
	return &learner{fitter: fitter{grid, settings.Recipe}, settings: settings, sample: newSample(), due: settings.Warmup}
}

// observe takes in a frame, and returns a new norm when one is ready.
func (l *learner) observe(m moment) (*norm, error) {
	l.watched += m.elapsed
	if l.running != nil {
		return l.collect()
	}
	l.sample.add(m)
	if l.stale || (l.watched >= l.due && l.sample.count()-l.fitted >= leastObservations) {
		l.start()
	}
	return nil, nil
}

// trust replaces the trusted takes, given the norm that is in use.
func (l *learner) trust(trusted []*take, n *norm) {
	if mark := fingerprint(trusted); mark != fingerprint(l.trusted) || (n != nil && mark != n.Trusted) {
		l.stale = l.running != nil || (n != nil && mark != n.Trusted)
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
	l.fitted, l.due = l.sample.seen, l.watched+min(l.watched, l.settings.RefitPeriod)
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
		r.norm, r.err = l.fitter.norm(ctx, l.sample.takes, trusted)
	}()
}

func (l *learner) collect() (*norm, error) {
	r := l.running
	if r.delay--; r.delay > 0 {
		return nil, nil
	}
	if l.settings.Live {
		select {
		case <-r.done:
		default:
			return nil, nil
		}
	}
	<-r.done
	l.stop()
	return r.norm, r.err
}

// fitNow refits on the caller's goroutine.
func (l *learner) fitNow(ctx context.Context) (*norm, error) {
	l.stop()
	l.sample.cut()
	if size(l.sample.takes) < leastObservations {
		return nil, ErrTooLittleMotion
	}
	l.schedule()
	l.stale = false
	return l.fitter.norm(ctx, l.sample.takes, l.trusted)
}

// stop abandons the running refit, if there is one.
func (l *learner) stop() {
	if l.running != nil {
		l.running.cancel()
		<-l.running.done
		l.running = nil
	}
}

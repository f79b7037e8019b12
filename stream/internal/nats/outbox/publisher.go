package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// publisherOptions configure a [publisher].
type publisherOptions struct {
	// Bucket is that for evidence, if it is not the usual one.
	Bucket    string
	Retention history.Retention
	// Replicas is for what the publisher creates.
	Replicas int
	// NeedsJetStream takes a server with no JetStream for an outage.
	NeedsJetStream bool
	// Spooled says that a message which is sent but not stored will be offered again.
	Spooled bool
	// EvidencePause is how long messages go without evidence after the server has refused
	// some. A broken store fails slowly, and must not delay every alert.
	EvidencePause time.Duration
	Reporter      fault.Reporter
}

// A publisher is the [destination] on a NATS server. It does as much as the server and
// the account allow, and reports what they do not.
type publisher struct {
	conn     *connect.Conn
	options  publisherOptions
	evidence *history.Writer

	// mode holds until a failure, or until the count of reconnects changes.
	mode       mode
	reconnects uint64
	// hasStored says that JetStream has answered before, so that its silence is an outage.
	hasStored bool
	// kept has the subjects that a stream is known to take. Each in unkept is sent live
	// only, until the time given.
	kept   map[string]bool
	unkept map[string]time.Time
	// evidenceResumes is when evidence is tried again after a refusal.
	evidenceResumes time.Time

	noJetStream, noStream, unstored, unconfirmed, noEvidence *fault.Tracker
}

// A mode is what a server and an account allow.
type mode int

const (
	unknown mode = iota
	// managed: streams can be found and created.
	managed
	// publishOnly: the account may not use JetStream's API, but a stream may acknowledge.
	publishOnly
	// noReplies: the account may not receive answers either.
	noReplies
	// liveOnly: the server stores nothing for now.
	liveOnly
)

// recheckUnkept is how soon a subject that no stream takes is asked about again.
const recheckUnkept = time.Minute

// newPublisher returns a publisher on a connection, which stays the caller's to close.
func newPublisher(conn *connect.Conn, o publisherOptions) *publisher {
	track := func(began, ended string, blocking bool) *fault.Tracker {
		return o.Reporter.Track(fault.Kind{Began: began, Ended: ended, Blocking: blocking})
	}
	return &publisher{
		conn: conn, options: o,
		evidence: history.NewWriter(conn.JS, cmp.Or(o.Bucket, history.EvidenceBucket), o.Retention, o.Replicas),
		kept:     map[string]bool{}, unkept: map[string]time.Time{},
		noJetStream: track("the NATS server has no JetStream: an alert reaches only those subscribed when "+
			"it is sent, and may repeat", "JetStream answers", false),
		noStream: track("NATS refuses a stream for alerts: they reach only those subscribed when they are sent",
			"alerts have a stream", true),
		unstored: track("some alerts are not stored: they reach only those subscribed when they are sent",
			"all alerts are stored", false),
		unconfirmed: track("the NATS account may not receive replies: alerts are sent once, and not confirmed",
			"alerts are confirmed again", false),
		noEvidence: track("evidence cannot be stored: alerts go without it", "evidence is stored again", false),
	}
}

// Check implements [destination].
func (p *publisher) Check(ctx context.Context) (stores bool, _ error) {
	if err := p.conn.Reachable(); err != nil {
		return false, err
	}
	reconnects := p.conn.Stats().Reconnects
	if p.mode == unknown || p.mode == liveOnly || reconnects != p.reconnects {
		clear(p.kept)
		var err error
		p.reconnects = reconnects
		p.mode, err = p.discover(ctx)
		if err != nil {
			return false, err
		}
	}
	return p.mode != liveOnly, nil
}

// discover finds out what the server allows, and creates the stream if it can.
func (p *publisher) discover(ctx context.Context) (mode, error) {
	err := connect.EnsureStream(ctx, p.conn.JS, connect.AnyCamera, connect.AnomalySubject(connect.AnyCamera),
		p.options.Replicas)
	repliesDenied := p.conn.Denied("_INBOX.")
	p.unconfirmed.Report(repliesDenied)
	mayGoLive := !p.options.NeedsJetStream && !p.hasStored
	switch {
	case err == nil || errors.Is(err, connect.ErrNotKept):
		p.hasStored = true
		p.noJetStream.Report(nil)
		p.noStream.Report(nil)
		return managed, nil
	case repliesDenied != nil:
		return noReplies, nil
	case p.conn.Denied("$JS.") != nil:
		return publishOnly, nil
	case connect.IsUnanswered(err) && mayGoLive:
		p.noJetStream.Report(err)
		return liveOnly, nil
	case connect.IsRefusal(err) && mayGoLive && p.options.Spooled:
		p.noStream.Report(err)
		return liveOnly, nil
	case connect.IsRefusal(err):
		return unknown, fmt.Errorf("no stream for alerts: %w", err)
	}
	if domain := p.conn.JS.Options().Domain; domain != "" {
		return unknown, fmt.Errorf("the hub's JetStream does not answer in the domain %q: %w", domain, err)
	}
	return unknown, fmt.Errorf("JetStream does not answer: %w", err)
}

// Prepare implements [destination]. It finds the message a stream, and stores its evidence.
func (p *publisher) Prepare(ctx context.Context, m alert.Message) (alert.Message, error) {
	if p.mode != managed {
		if m.Attached.Size() > 0 && p.mode != liveOnly {
			p.noEvidence.Report(errors.New("the NATS account may not use JetStream's API"))
		}
		return history.WithoutEvidence(m), nil
	}
	if err := p.findStream(ctx, m); err != nil {
		p.mode = unknown
		return m, err
	}
	if time.Now().Before(p.evidenceResumes) {
		return history.WithoutEvidence(m), nil
	}
	named, err := p.evidence.Store(ctx, m)
	if err != nil && p.isOutage(ctx) {
		return m, err // the evidence waits with its message
	}
	if err != nil && !errors.Is(err, history.ErrTooLarge) {
		p.evidenceResumes = time.Now().Add(p.options.EvidencePause)
	}
	if err != nil || m.Attached.Size() > 0 {
		p.noEvidence.Report(err)
	}
	return named, nil
}

// findStream is the part of Prepare that learns whether a stream takes the message's subject.
func (p *publisher) findStream(ctx context.Context, m alert.Message) error {
	subject := m.Subject()
	if p.mode != managed || p.kept[subject] || p.isUnkept(subject) {
		return nil
	}
	err := connect.EnsureStream(ctx, p.conn.JS, m.Camera(), subject, p.options.Replicas)
	if errors.Is(err, connect.ErrNotKept) {
		p.markUnkept(subject)
		return nil
	}
	if err == nil {
		p.markKept(subject)
	}
	return err
}

// isOutage tells whether a failure was the connection's, or only a bucket's or a subject's.
func (p *publisher) isOutage(ctx context.Context) bool {
	before := p.reconnects
	p.mode = unknown
	_, err := p.Check(ctx)
	return err != nil || p.reconnects != before
}

// Publish implements [destination].
func (p *publisher) Publish(ctx context.Context, m alert.Message) error {
	err := p.publish(ctx, m)
	if err == nil {
		p.evidence.Forget(m)
	} else if p.mode == managed {
		p.mode = unknown // the stream may have been deleted
	}
	return err
}

func (p *publisher) publish(ctx context.Context, m alert.Message) error {
	subject := m.Subject()
	if p.mode == liveOnly || p.mode == noReplies || p.isUnkept(subject) {
		return publishLive(ctx, p.conn, m)
	}
	_, err := publishStored(ctx, p.conn, subject, m)
	if err == nil {
		p.hasStored = true
		p.markKept(subject)
		return nil
	}
	denied := p.conn.Denied(subject)
	// An account that cannot look for a stream has only silence to go by.
	wasKept := p.kept[subject] || (p.hasStored && m.Anomaly != nil)
	if p.mode == publishOnly && !wasKept && denied == nil && !connect.IsRefusal(err) && ctx.Err() == nil &&
		p.flush(ctx) == nil {
		p.markUnkept(subject)
		return nil
	}
	err = fmt.Errorf("no stream has acknowledged %s: %w", subject, cmp.Or(denied, err))
	// A hub that has no route for a subject leaves it unanswered, as if it were away.
	mayBeRefused := denied != nil || errors.Is(err, jetstream.ErrNoStreamResponse)
	if mayBeRefused && p.options.Spooled && !p.isOutage(ctx) {
		return fmt.Errorf("%w: %w", errCameraRefused, err)
	}
	return err
}

// flush returns nil if the server has had all that was sent since the last Check.
func (p *publisher) flush(ctx context.Context) error {
	if p.conn.Stats().Reconnects != p.reconnects {
		return errors.New("the connection was lost")
	}
	return flush(ctx, p.conn)
}

func (p *publisher) isUnkept(subject string) bool { return time.Now().Before(p.unkept[subject]) }

func (p *publisher) markKept(subject string) {
	p.kept[subject] = true
	delete(p.unkept, subject)
	if len(p.unkept) == 0 {
		p.unstored.Report(nil)
	}
}

func (p *publisher) markUnkept(subject string) {
	p.unkept[subject] = time.Now().Add(recheckUnkept)
	p.unstored.Report(fmt.Errorf("no stream takes %s", subject))
}

// Close withdraws the publisher's faults.
func (p *publisher) Close() {
	for _, tracker := range []*fault.Tracker{p.noJetStream, p.noStream, p.unstored, p.unconfirmed, p.noEvidence} {
		tracker.Forget()
	}
}

func encode(subject string, m alert.Message) (*nats.Msg, error) {
	data, err := json.Marshal(m)
	header := nats.Header{"Content-Type": {alert.ContentType}, jetstream.MsgIDHeader: {m.ID}}
	return &nats.Msg{Subject: subject, Header: header, Data: data}, err
}

// publishStored sends a message once, and returns its sequence number when a stream has it.
func publishStored(ctx context.Context, conn *connect.Conn, subject string, m alert.Message) (uint64, error) {
	msg, err := encode(subject, m)
	if err != nil {
		return 0, err
	}
	return connect.Store(ctx, conn.JS, msg)
}

// broadcast sends a message to the subscribers of the moment, and waits for nothing.
func broadcast(conn *connect.Conn, m alert.Message) error {
	msg, err := encode(m.Subject(), m)
	if err != nil {
		return err
	}
	return conn.PublishMsg(msg)
}

// publishLive sends a message, and waits until the server has taken or refused it.
func publishLive(ctx context.Context, conn *connect.Conn, m alert.Message) error {
	earlier := conn.LastError()
	if err := broadcast(conn, m); err != nil {
		return err
	}
	if err := flush(ctx, conn); err != nil {
		return err
	}
	// A refusal comes before the answer to the flush. Each is a new error value.
	latest := conn.LastError()
	if !errors.Is(latest, earlier) && connect.DeniedSubject(latest) == m.Subject() {
		return latest
	}
	return nil
}

func flush(ctx context.Context, conn *connect.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	return conn.FlushWithContext(ctx)
}

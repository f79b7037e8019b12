package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

const (
	// A server says nothing of a consumer that it has lost, so after quietPeriod with no
	// message the consumers are looked up again.
	quietPeriod = 3 * time.Second
	// leastWait is the shortest turn that one of several streams gets.
	leastWait = 50 * time.Millisecond
	// redeliverAfter is how soon a message that was not acknowledged comes again.
	redeliverAfter = time.Second
	// handlingWait is that for [Message.Handle], which may be one of several and must outlast a pause.
	handlingWait = 5 * time.Second
)

// ConsumerOptions configure a consumer.
type ConsumerOptions struct {
	Name string
	// Since, unless zero, is where a new consumer starts, in place of the oldest message.
	Since time.Time
	// After, if not empty, names a consumer whose place a new one takes, in place of Since.
	After    string
	Reporter fault.Reporter
}

// A Consumer is a durable consumer on each stream of alerts. There is usually one, but an
// operator may give each camera its own. It is not safe for concurrent use.
type Consumer struct {
	js      jetstream.JetStream
	options ConsumerOptions
	outage  *fault.Tracker
	sources []*source
	// turn is the index of the source to ask first.
	turn int
}

// A source is one stream's consumer.
type source struct {
	jetstream.Consumer
	stream string
	// handled is the sequence number of the last message handled, and handledAt is when
	// the stream stored it.
	handled   uint64
	handledAt time.Time
}

// NewConsumer returns a consumer that has yet to attach.
func NewConsumer(js jetstream.JetStream, o ConsumerOptions) *Consumer {
	outage := o.Reporter.Track(fault.Kind{Began: "stored alerts cannot be read", Ended: "stored alerts are read again"})
	return &Consumer{js: js, options: o, outage: outage}
}

// Attach finds the streams and their consumers, and creates what is missing.
func (c *Consumer) Attach(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*RequestTimeout)
	defer cancel()
	subjects := Subjects(AnyCamera)
	streams, err := Streams(ctx, c.js, subjects...)
	if err == nil && len(streams) == 0 {
		err = EnsureStream(ctx, c.js, AnyCamera, subjects[0], 1)
		if err == nil {
			streams, err = Streams(ctx, c.js, subjects...)
		}
	}
	if err != nil {
		return err
	}
	var sources []*source
	for _, stream := range streams {
		s, err := c.attachTo(ctx, stream)
		if err != nil {
			return err
		}
		sources = append(sources, s)
	}
	c.sources = sources
	return nil
}

func (c *Consumer) attachTo(ctx context.Context, stream jetstream.Stream) (*source, error) {
	info := stream.CachedInfo()
	s := &source{stream: info.Config.Name}
	known := slices.IndexFunc(c.sources, func(old *source) bool { return old.stream == s.stream })
	if known >= 0 {
		*s = *c.sources[known]
	}

	var err error
	s.Consumer, err = c.find(ctx, stream)
	if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return s, err
	}
	if known >= 0 {
		c.options.Reporter.Warn("the server has lost this name's place, so reading goes on from what the stream holds",
			"name", c.options.Name)
	}
	config := jetstream.ConsumerConfig{
		Durable: c.options.Name, MaxAckPending: 1, AckWait: redeliverAfter, AckPolicy: jetstream.AckAllPolicy,
	}
	if info.Config.Retention == jetstream.WorkQueuePolicy {
		config.AckPolicy = jetstream.AckExplicitPolicy
	} else if since := c.options.Since; !since.IsZero() {
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &since
		config.AckWait = handlingWait
		if err := c.takePlace(ctx, stream, &config); err != nil {
			return nil, err
		}
	}
	s.Consumer, err = stream.CreateConsumer(ctx, config)
	return s, err
}

// find returns a stream's consumer. It removes one that is past the end of a stream which has lost
// its messages, since that would pass over as many new ones.
func (c *Consumer) find(ctx context.Context, stream jetstream.Stream) (jetstream.Consumer, error) {
	found, err := stream.Consumer(ctx, c.options.Name)
	if err != nil || found.CachedInfo().Delivered.Stream <= stream.CachedInfo().State.LastSeq {
		return found, err
	}
	info, err := stream.Info(ctx)
	if err != nil || found.CachedInfo().Delivered.Stream <= info.State.LastSeq {
		return found, err
	}
	return nil, cmp.Or(stream.DeleteConsumer(ctx, c.options.Name), error(jetstream.ErrConsumerNotFound))
}

// takePlace has a new consumer start with the first message that its predecessor has not handled.
func (c *Consumer) takePlace(ctx context.Context, stream jetstream.Stream, config *jetstream.ConsumerConfig) error {
	if c.options.After == "" {
		return nil
	}
	before, err := stream.Consumer(ctx, c.options.After)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartSequencePolicy, nil
	config.OptStartSeq = unhandled(before.CachedInfo())
	return nil
}

// unhandled returns the sequence number of the first message that a consumer has yet to handle.
func unhandled(info *jetstream.ConsumerInfo) uint64 {
	if info.NumAckPending > 0 { // it takes one at a time
		return max(info.Delivered.Stream, 1)
	}
	return info.Delivered.Stream + 1
}

// A Message is a stored one that has yet to be handled.
type Message struct {
	jetstream.Msg
	source   *source
	sequence uint64
	// Stored is when the stream took the message, and IsLast says that none waited behind it.
	Stored time.Time
	IsLast bool
}

// Done acknowledges a message that has been handled, even during shutdown.
func (m *Message) Done(ctx context.Context) error {
	if m.Stored.After(m.source.handledAt) {
		m.source.handledAt = m.Stored
		m.source.handled = m.sequence
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), RequestTimeout)
	defer cancel()
	return m.DoubleAck(ctx)
}

// Handle calls handle, for however long that takes, and acknowledges the message unless it
// fails. What is not a message of oddcam's is passed over.
func (m *Message) Handle(ctx context.Context, handle func(alert.Message) error) {
	working, finish := context.WithCancel(ctx)
	defer finish()
	go func() {
		for async.Sleep(working, handlingWait/4) == nil {
			_ = m.InProgress()
		}
	}()
	var decoded alert.Message
	if json.Unmarshal(m.Data(), &decoded) != nil || handle(decoded) == nil {
		_ = m.Done(ctx) // failing that, it comes again and is passed over
	}
}

// Next waits for a message, through any outage, until ctx ends or the connection is closed.
func (c *Consumer) Next(ctx context.Context) (*Message, error) {
	for ctx.Err() == nil {
		began := time.Now()
		if m := c.poll(ctx); m != nil {
			c.outage.Report(nil)
			return m, nil
		}
		if c.js.Conn().IsClosed() {
			return nil, nats.ErrConnectionClosed
		}
		if time.Since(began) < leastWait {
			_ = async.Sleep(ctx, quietPeriod/10) // an outage fails at once
		}
		err := c.Attach(ctx)
		if ctx.Err() == nil {
			c.outage.Report(err)
		}
	}
	return nil, ctx.Err()
}

// poll gives each stream a turn, and returns nil if none has a message.
func (c *Consumer) poll(ctx context.Context) *Message {
	for range c.sources {
		s := c.sources[c.turn%len(c.sources)]
		wait := max(leastWait, quietPeriod/time.Duration(len(c.sources)*len(c.sources)))
		if m := s.next(ctx, wait); m != nil {
			return m
		}
		c.turn++
	}
	return nil
}

// next passes over what has been handled before, as a consumer that is made anew sends again.
func (s *source) next(ctx context.Context, wait time.Duration) *Message {
	for {
		waiting, cancel := context.WithTimeout(ctx, wait)
		msg, err := s.Next(jetstream.FetchContext(waiting))
		cancel()
		if err != nil {
			return nil
		}
		about, err := msg.Metadata()
		if err != nil {
			return nil
		}
		m := &Message{
			Msg: msg, source: s, sequence: about.Sequence.Stream, Stored: about.Timestamp, IsLast: about.NumPending == 0,
		}
		// A message that is newer than the last one handled has a reused number, in a new stream.
		if m.sequence > s.handled || m.Stored.After(s.handledAt) {
			return m
		}
		_ = m.Done(ctx)
	}
}

// A backlog is looked at each watchPeriod. It is stuck once its first message has waited for stuckAfter.
const watchPeriod, stuckAfter = 10 * time.Second, time.Minute

// firstWaiting names the first message of each stream that has yet to be handled, if any has.
func (c *Consumer) firstWaiting(ctx context.Context) (names string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 2*RequestTimeout)
	defer cancel()
	streams, err := Streams(ctx, c.js, AnomalySubject(AnyCamera))
	for _, stream := range streams {
		durable, err := stream.Consumer(ctx, c.options.Name)
		if err != nil {
			return "", err
		}
		if info := durable.CachedInfo(); info.NumPending > 0 || info.NumAckPending > 0 {
			names += fmt.Sprintf(" %s:%d", info.Stream, unhandled(info))
		}
	}
	return names, err
}

// AwaitCaughtUp waits until no message is left to handle, or ctx ends. It is safe for concurrent use.
func (c *Consumer) AwaitCaughtUp(ctx context.Context) {
	for ctx.Err() == nil {
		if waiting, _ := c.firstWaiting(ctx); waiting == "" { // in an outage there is nothing to wait for
			return
		}
		_ = async.Sleep(ctx, leastWait)
	}
}

// Watch says again and again whether messages are being handled, by what the server says, until
// ctx ends. It is safe for concurrent use.
func (c *Consumer) Watch(ctx context.Context, report func(error)) {
	var first string
	for since := time.Now(); ; _ = async.Sleep(ctx, watchPeriod) {
		waiting, err := c.firstWaiting(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case waiting == "" || waiting != first:
			first, since = waiting, time.Now()
		case time.Since(since) >= stuckAfter:
			err = fmt.Errorf("it has not got past message%s", first)
		}
		report(err)
	}
}

package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

const (
	placePrefix = "notify-"
	// stateBucket has each notifier's state, under the name of its place.
	stateBucket = "ODDCAM_NOTIFIERS"
	stateBytes  = 16 << 20
	// On a server that others use, a place that has been idle for forsakenAfter is not taken over.
	forsakenAfter = 7 * 24 * time.Hour
)

// Places keeps where each notifier is in the stream, and its state. A place is named after the
// notifier's settings. So one whose settings have been edited has none, and takes over
// from the one that is left without a notifier.
type Places struct {
	JetStream jetstream.JetStream
	// Own says that no other process has notifiers on the server.
	Own      bool
	Reporter fault.Reporter
}

// A Place is one notifier's.
type Place struct {
	Messages *connect.Consumer
	Shelf    Shelf
}

// Take returns the places for some keys. They are on record when it returns, unless the server
// is away, so that no later alert can be lost to a crash.
func (p Places) Take(ctx context.Context, keys []string) (places []Place) {
	var names []string
	for _, key := range keys {
		names = append(names, placePrefix+key)
	}
	heirs, left, failure := p.survey(ctx, names)
	if failure != nil && len(names) > 0 {
		p.Reporter.Warn("an edited notifier cannot take over what waited for its former self", "error", failure)
	}
	for _, name := range names {
		options := connect.ConsumerOptions{Name: name, Since: time.Now(), Reporter: p.Reporter}
		s := &shelf{places: p, key: name}
		if saved := s.savedAt(ctx); !saved.IsZero() { // should it have lost its place, it reads again all that may be new
			options.Since = saved.Add(-time.Minute)
		} else if slices.Contains(heirs, name) && len(left) > 0 {
			options.After = predecessor(name, heirs, left)
			s.before = []string{options.After}
		}
		if p.Own { // on a full disk, an earlier heir may have got its place and not yet its state
			s.before = append(s.before, left...)
		}
		if len(s.before) > 0 {
			failure = errors.Join(failure, s.inherit(ctx))
		}
		messages := connect.NewConsumer(p.JetStream, options)
		failure = errors.Join(failure, messages.Attach(ctx))
		places = append(places, Place{messages, s})
	}
	if p.Own && failure == nil {
		p.remove(ctx, left)
	}
	return places
}

// survey returns those of some names that have no place, and the places that have none of the names.
func (p Places) survey(ctx context.Context, names []string) (heirs, left []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	streams, err := connect.Streams(ctx, p.JetStream, connect.AnomalySubject(connect.AnyCamera))
	heirs = slices.Clone(names)
	var unclaimed []*jetstream.ConsumerInfo
	for _, stream := range streams {
		listing := stream.ListConsumers(ctx)
		for info := range listing.Info() {
			heirs = slices.DeleteFunc(heirs, func(name string) bool { return name == info.Name })
			isRecent := p.Own || time.Since(*cmp.Or(info.Delivered.Last, &info.Created)) < forsakenAfter
			if strings.HasPrefix(info.Name, placePrefix) && !slices.Contains(names, info.Name) && isRecent {
				unclaimed = append(unclaimed, info)
			}
		}
		err = errors.Join(err, listing.Err())
	}
	slices.SortFunc(unclaimed, func(a, b *jetstream.ConsumerInfo) int { return a.Created.Compare(b.Created) })
	for _, info := range unclaimed {
		if !slices.Contains(left, info.Name) {
			left = append(left, info.Name)
		}
	}
	return heirs, left, err
}

// predecessor returns the place that an heir takes over, of those left, oldest first. The newest are of
// the last config, and were made in its order. One of the same type is preferred.
func predecessor(heir string, heirs, left []string) string {
	kind := func(name string) string {
		before, _, _ := strings.Cut(strings.TrimPrefix(name, placePrefix), "-")
		return before
	}
	ofKind := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return kind(name) != kind(heir) })
	}
	if len(ofKind(left)) > 0 {
		heirs, left = ofKind(heirs), ofKind(left)
	}
	return left[max(0, len(left)-len(heirs)+slices.Index(heirs, heir))]
}

// remove deletes places. One that stays is only tried again at the next start.
func (p Places) remove(ctx context.Context, names []string) {
	if len(names) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	streams, _ := connect.Streams(ctx, p.JetStream, connect.AnomalySubject(connect.AnyCamera))
	bucket, err := p.JetStream.KeyValue(ctx, stateBucket)
	for _, name := range names {
		for _, stream := range streams {
			_ = stream.DeleteConsumer(ctx, name)
		}
		if err == nil {
			_ = bucket.Purge(ctx, name)
		}
	}
}

package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/dispatch"
	"github.com/oddcam/oddcam/stream/internal/mqtt"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/notify"
)

// notifyGrace is how long notifiers have to finish, when the process stops.
const notifyGrace = 3 * time.Second

// A crew is the notifiers that run together. It never changes.
type crew struct {
	settings  []notify.Notifier
	routes    []route
	notifiers []*dispatch.Notifier
	// stop gives them a moment to catch up.
	stop func()
}

// SetNotifiers replaces those of the settings. What waits to be sent by one that stays is not lost.
func (s *Service) SetNotifiers(notifiers []notify.Notifier) error {
	if err := (Settings{Notifiers: notifiers}).validateNotifiers(); err != nil {
		return err
	} else if s.worker != nil {
		return errors.New("a worker runs no notifiers")
	}
	if former := s.crew.Load(); !reflect.DeepEqual(former.settings, notifiers) {
		former.stop()
		s.startCrew(notifiers)
	}
	return nil
}

func (s *Service) startCrew(notifiers []notify.Notifier) {
	ctx, cancel := context.WithCancel(context.Background())
	c := &crew{settings: notifiers, routes: routesOf(notifiers, func(n notify.Notifier) notify.Notifier {
		return withTopic(n, notifiers, s.secrets, s.reporter.Logger)
	})}
	var keys []string
	for _, r := range c.routes {
		keys = append(keys, r.key)
	}
	places := dispatch.Places{JetStream: s.broker.JetStream(), Own: s.sender != nil, Reporter: s.reporter}
	var running sync.WaitGroup
	var finishing []func(context.Context)
	for i, place := range places.Take(ctx, keys) {
		settings := c.routes[i].Notifier
		n := dispatch.New(dispatch.Options{
			Settings: settings, Archive: s.broker, Shelf: place.Shelf, Reporter: s.reporter, Now: s.now, Send: s.send,
			Links: s.links(settings.IsForPeople()), Cameras: s.local, Press: s.buttons.Press,
		})
		c.notifiers, finishing = append(c.notifiers, n), append(finishing, place.Messages.AwaitCaughtUp, n.AwaitIdle)
		running.Go(func() { _ = n.Run(ctx, place.Messages) }) // the page and [Notify] tell of a closed connection
	}
	c.stop = func() {
		finish(finishing...)
		cancel()
		running.Wait()
	}
	s.crew.Store(c)
}

func finish(steps ...func(context.Context)) {
	grace, done := context.WithTimeout(context.Background(), notifyGrace)
	defer done()
	for _, step := range steps {
		step(grace)
	}
}

// links makes none for a phone, if that would take the page's address for its own.
func (s *Service) links(forPhone bool) secrets.Signer {
	base := s.Page()
	if page, _ := url.Parse(base); forPhone && (connect.IsLoopback(page.Hostname()) ||
		net.ParseIP(page.Hostname()).IsUnspecified()) {
		base = ""
	}
	return secrets.Signer{Base: cmp.Or(s.settings.PublicURL, base), Key: s.linkKey()}
}

// startNotifying starts the notifiers and MQTT, which steers some cameras.
func (s *Service) startNotifying(cameras steer.Cameras) {
	if m := s.settings.MQTT; m.URL != "" {
		bridge := mqtt.New(mqtt.Options{
			Settings: m, Cameras: cameras, Archive: s.broker.History, Labeller: s.labeller,
			Links: s.links(true), Secrets: s.secrets, Reporter: s.reporter,
		})
		messages := connect.NewConsumer(s.broker.JetStream(),
			connect.ConsumerOptions{Name: "mqtt-" + cmp.Or(m.Topic, "oddcam"), Since: time.Now(), Reporter: s.reporter})
		_ = messages.Attach(context.Background()) // it tries again, and then says why it cannot
		s.background(func(ctx context.Context) { bridge.Run(ctx, messages) })
		s.background(func(ctx context.Context) { s.labeller.FollowConfig(ctx, s.reporter.Logger) })
		s.closers = append(s.closers, func() { finish(messages.AwaitCaughtUp) })
	}
	s.startCrew(s.settings.Notifiers)
	s.closers = append(s.closers, func() { s.crew.Load().stop() })
}

// offer gives the notifiers a message that a full disk has kept from them.
func (s *Service) offer(m alert.Message) {
	for _, n := range s.crew.Load().notifiers {
		n.Offer(m)
	}
}

// shownNotifiers are a service's, as its page has them.
type shownNotifiers struct{ *Service }

func (s shownNotifiers) List() (all []notify.Notifier) {
	for _, r := range s.crew.Load().routes {
		all = append(all, r.Notifier)
	}
	return all
}

// Test sends the picture of the first of the notifier's cameras that has one.
func (s shownNotifiers) Test(ctx context.Context, n notify.Notifier) error {
	for _, c := range s.local.List(ctx) {
		if len(n.Cameras) > 0 && !slices.Contains(n.Cameras, c.Camera) {
			continue
		}
		if picture, _ := s.local.Picture(ctx, c.Camera, "live"); picture != nil {
			return dispatch.SendTest(ctx, n, picture)
		}
	}
	return dispatch.SendTest(ctx, n)
}

// Notify runs only the notifiers and MQTT, for the alerts on a fleet's or a hub's server,
// until ctx ends. Of the state folder it uses only the secrets, which processes may share.
// Log may be nil.
func Notify(ctx context.Context, settings Settings, log *slog.Logger) error {
	if err := settings.Validate(); err != nil {
		return err
	} else if settings.NATS.URL == "" || (len(settings.Notifiers) == 0 && settings.MQTT.URL == "") {
		return errors.New("give the URL of the NATS server, and a notifier or MQTT")
	}
	s := newService(settings)
	s.startLog(log)
	defer s.Close()
	store.Sweep()
	var err error
	s.broker, err = outbox.OpenDirect(outbox.Options{
		Remote: connect.Remote(settings.NATS), Retention: settings.retention(), Reporter: s.reporter,
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.broker.Close)
	s.startArchivist()
	var cameras steer.Cameras
	if settings.MQTT.URL != "" {
		cameras, err = remoteCameras(ctx, s.broker)
	}
	if err == nil {
		err = s.listen(settings.State)
	}
	if err != nil {
		return err
	}
	s.local = steer.NewLocal(&s.supervisor, s.broker.History)
	s.buttons = steer.Buttons{Cameras: steer.NewRemote(s.broker.Conns()[0], nil), History: s.broker.History}
	s.startNotifying(cameras)
	s.servePage(true)
	s.keepBeating(s.anyIsJudged)
	s.reporter.Info("notifying", "nats", s.URL(), "page", s.Page())
	conn := s.broker.Conns()[0]
	for async.Sleep(ctx, time.Second) == nil {
		if conn.IsClosed() {
			return fmt.Errorf("the NATS server has closed the connection for good: %w", conn.LastError())
		}
	}
	return nil
}

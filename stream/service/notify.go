package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"image/jpeg"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/dispatch"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/mqtt"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/internal/web"
	"github.com/oddcam/oddcam/stream/notify"
)

// notifyGrace is how long notifiers have to finish, when the process stops.
const notifyGrace = 3 * time.Second

// A route is one notifier as it runs. An email has one for each recipient, so that one who is
// refused holds up no other.
type route struct {
	notify.Notifier
	key string
}

// routes gives each a name of its own. A worker has none.
func (s Settings) routes(withTopic func(notify.Notifier) notify.Notifier) (routes []route) {
	if s.Worker != nil {
		return nil
	}
	for _, n := range s.Notifiers {
		if n.Type != notify.Email || len(n.To) == 1 {
			routes = append(routes, route{withTopic(n), n.Key()})
			continue
		}
		for _, to := range n.To {
			r := route{n, fmt.Sprintf("%s-%08x", n.Key(), crc32.ChecksumIEEE([]byte(to)))}
			r.To, r.Name = []string{to}, cmp.Or(n.Name, n.Type)+" to "+to
			routes = append(routes, r)
		}
	}
	named := map[string]int{}
	for i, r := range routes {
		named[r.String()]++
		if named[r.String()] > 1 {
			routes[i].Name = fmt.Sprintf("%s (%d)", r, named[r.String()])
		}
	}
	return routes
}

func (s *Service) notifierNames() (names []string) {
	for _, r := range s.settings.routes(func(n notify.Notifier) notify.Notifier { return n }) {
		names = append(names, r.String())
	}
	return names
}

// startNotifying starts the notifiers and MQTT. Stop gives them a moment to catch up.
func (s *Service) startNotifying(cameras steer.Cameras) (stop func()) {
	settings, b, reporter := s.settings, s.broker, s.reporter
	ctx, cancel := context.WithCancel(context.Background())
	signer := secrets.Signer{Base: cmp.Or(settings.PublicURL, s.Page()), Key: s.linkKey()}
	routes := settings.routes(func(n notify.Notifier) notify.Notifier { return withTopic(n, s.secrets, reporter.Logger) })
	var keys []string
	for _, r := range routes {
		keys = append(keys, r.key)
	}
	places := dispatch.Places{JetStream: b.JetStream(), Own: s.sender != nil, Reporter: reporter}
	var running sync.WaitGroup
	var notifiers []*dispatch.Notifier
	var finishing []func(context.Context)
	for i, place := range places.Take(ctx, keys) {
		n := dispatch.New(dispatch.Options{
			Settings: routes[i].Notifier, Archive: b, Shelf: place.Shelf, Links: signer, Reporter: reporter,
			Now: s.now, Send: s.send,
		})
		notifiers, finishing = append(notifiers, n), append(finishing, place.Messages.AwaitCaughtUp, n.AwaitIdle)
		running.Go(func() { _ = n.Run(ctx, place.Messages) }) // the page and [Notify] tell of a closed connection
	}
	s.notifiers.Store(&notifiers)
	if m := settings.MQTT; m.URL != "" {
		bridge := mqtt.New(mqtt.Options{
			Settings: m, Cameras: cameras, Archive: b.History, Labeller: s.labeller,
			Links: signer, Secrets: s.secrets, Reporter: reporter,
		})
		name := "mqtt-" + cmp.Or(m.Topic, "oddcam")
		messages := connect.NewConsumer(b.JetStream(),
			connect.ConsumerOptions{Name: name, Since: time.Now(), Reporter: reporter})
		_ = messages.Attach(ctx) // it tries again, and then says why it cannot
		finishing = append(finishing, messages.AwaitCaughtUp)
		running.Go(func() { bridge.Run(ctx, messages) })
		running.Go(func() { s.labeller.FollowConfig(ctx, reporter.Logger) })
	}
	return func() {
		grace, done := context.WithTimeout(ctx, notifyGrace)
		defer done()
		for _, finish := range finishing {
			finish(grace)
		}
		cancel()
		running.Wait()
	}
}

// offer gives the notifiers a message that a full disk has kept from them.
func (s *Service) offer(m alert.Message) {
	if notifiers := s.notifiers.Load(); notifiers != nil {
		for _, n := range *notifiers {
			n.Offer(m)
		}
	}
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
	if s.page != nil {
		s.page.Serve(web.Backend{
			Local: steer.NewLocal(&s.supervisor, s.broker.History), Broker: s.broker, NoCameras: true,
			Notifiers: s.notifierNames(), Reporter: s.reporter,
		})
	}
	s.closers = append(s.closers, s.startNotifying(cameras))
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

// withTopic gives an ntfy server with no topic one that cannot be guessed, since whoever knows
// a topic can read it. Only the first start puts it in the log.
func withTopic(n notify.Notifier, kept *secrets.Keeper, log *slog.Logger) notify.Notifier {
	u, err := url.Parse(n.URL)
	if n.Type != notify.Ntfy || err != nil || strings.Trim(u.Path, "/") != "" {
		return n
	}
	secret := strings.TrimSpace("ntfy topic on " + u.Host + " " + n.Name)
	isNew := !kept.Has(secret)
	u.Path = "/" + kept.Get(secret)
	n.URL = u.String()
	if isNew {
		server := u.Scheme + "://" + u.Host
		log.Warn("to get the alerts, subscribe to this topic in the ntfy app, or open its URL", "url", server+u.Path)
	} else {
		log.Info("alerts go to the same ntfy topic as before", "written_in", kept.Path())
	}
	return n
}

// SendTest makes one attempt to send a test, with a picture, through a notifier. Log may be nil.
func (s Settings) SendTest(ctx context.Context, n notify.Notifier, log *slog.Logger) error {
	if err := n.Validate(); err != nil {
		return err
	}
	log = fault.NewReporter(log).Logger
	kept, err := secrets.Open(s.State, log)
	if err != nil {
		return err
	}
	var picture bytes.Buffer
	if err := jpeg.Encode(&picture, scene.New(1, 0).Paint(3*time.Second), nil); err != nil {
		return err
	}
	s.Notifiers, s.Worker = []notify.Notifier{n}, nil
	for _, r := range s.routes(func(n notify.Notifier) notify.Notifier { return withTopic(n, kept, log) }) {
		err = errors.Join(err, dispatch.SendTest(ctx, r.Notifier, picture.Bytes()))
	}
	return err
}

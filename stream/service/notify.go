package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image/jpeg"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/control"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/fleet"
	"github.com/oddcam/oddcam/stream/internal/mqtt"
	"github.com/oddcam/oddcam/stream/internal/nats/broker"
	"github.com/oddcam/oddcam/stream/internal/nats/consumer"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
	"github.com/oddcam/oddcam/stream/internal/notifier"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/internal/web"
	"github.com/oddcam/oddcam/stream/notify"
)

// notifyGrace is how long notifiers have to finish, when the process stops.
const notifyGrace = 3 * time.Second

// startNotifying starts the notifiers and MQTT. Stop gives them a moment to catch up.
func (s *Service) startNotifying(cameras control.Cameras) (stop func()) {
	settings, b, reporter := s.settings, s.broker, s.reporter
	ctx, cancel := context.WithCancel(context.Background())
	signer := secrets.Signer{Base: cmp.Or(settings.PublicURL, s.Page()), Key: s.linkKey()}
	var running sync.WaitGroup
	var consumers []*consumer.Consumer
	start := func(name string, run func(context.Context, *consumer.Consumer)) {
		// A new notifier does not tell of what happened before it.
		messages := consumer.New(b.JetStream(), consumer.Options{Name: name, Since: time.Now(), Reporter: reporter})
		consumers = append(consumers, messages)
		// Its place must be on record before an alert is, or a crash could lose that alert.
		_ = messages.Attach(ctx)
		running.Go(func() { run(ctx, messages) })
	}
	for _, n := range settings.Notifiers {
		n = withTopic(n, s.secrets, reporter.Logger)
		start("notify-"+n.String(), notifier.New(n, b, signer, reporter).Run)
	}
	if m := settings.MQTT; m.URL != "" {
		bridge := mqtt.New(mqtt.Options{
			Settings: m, Cameras: cameras, Archive: b, Links: signer, Secrets: s.secrets, Reporter: reporter,
		})
		start("mqtt-"+cmp.Or(m.Topic, "oddcam"), bridge.Run)
	}
	return func() {
		finishing, done := context.WithTimeout(ctx, notifyGrace)
		defer done()
		for _, messages := range consumers {
			messages.AwaitCaughtUp(finishing)
		}
		cancel()
		running.Wait()
	}
}

// notifierNames names those that the process runs: a worker runs none.
func (s *Service) notifierNames() (names []string) {
	if s.worker != nil {
		return nil
	}
	for _, n := range s.settings.Notifiers {
		names = append(names, n.String())
	}
	return names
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
	s := &Service{settings: settings}
	s.startLog(log)
	defer s.Close()
	store.Sweep()
	var err error
	s.broker, err = broker.OpenDirect(broker.Options{Remote: natsconn.Remote(settings.NATS), Reporter: s.reporter})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.broker.Close)
	var cameras control.Cameras
	if settings.MQTT.URL != "" {
		cameras, err = fleetCameras(ctx, s.broker.Conns()[0])
	}
	if err == nil {
		err = s.listen(settings.State)
	}
	if err != nil {
		return err
	}
	if s.page != nil {
		s.page.Serve(web.Backend{
			Local: control.NewLocal(&s.supervisor, s.broker.History), Broker: s.broker, NoCameras: true,
			Notifiers: s.notifierNames(), Reporter: s.reporter,
		})
	}
	s.closers = append(s.closers, s.startNotifying(cameras))
	s.reporter.Info("notifying", "nats", s.URL(), "page", s.Page())
	<-ctx.Done()
	return nil
}

// fleetCameras returns the controls of a fleet's cameras, whose list it follows until ctx ends.
func fleetCameras(ctx context.Context, conn *nats.Conn) (control.Cameras, error) {
	var roster atomic.Pointer[map[string]string]
	f, err := fleet.Open(ctx, conn)
	if err != nil {
		return nil, err
	}
	refresh := func() error {
		cameras, err := f.Cameras(ctx)
		workers := map[string]string{}
		for _, c := range cameras {
			workers[c.ID] = c.Worker
		}
		if err == nil { // an outage removes no camera
			roster.Store(&workers)
		}
		return err
	}
	if err := refresh(); err != nil {
		return nil, err
	}
	go func() {
		defer f.Close()
		for async.Sleep(ctx, 2*time.Second) == nil {
			_ = refresh()
		}
	}()
	return control.NewRemote(conn, func() map[string]string { return *roster.Load() }), nil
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
	n.Name, n.URL = n.String(), u.String()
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
	return notifier.SendTest(ctx, withTopic(n, kept, log), picture.Bytes())
}

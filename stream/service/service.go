// Package service is `oddcam run` as a library: it watches cameras, its own or a
// fleet's, publishes their messages, and serves the page and the controls.
//
// The program must call [capture.Serve] first in main.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/dispatch"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/frigate"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/fleet"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/proof"
	"github.com/oddcam/oddcam/stream/internal/record"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/internal/supervisor"
	"github.com/oddcam/oddcam/stream/internal/web"
	"github.com/oddcam/oddcam/stream/render"
)

// waitingLogLines is how many lines may wait for a log that nobody reads.
const waitingLogLines = 1024

// A Service holds what cameras share: the way to NATS, their controls and the page.
type Service struct {
	settings   Settings
	reporter   fault.Reporter
	broker     *outbox.Broker
	supervisor supervisor.Supervisor
	local      *steer.Local
	buttons    steer.Buttons
	page       *web.Server
	secrets    *secrets.Keeper
	archivist  *archivist
	labeller   *frigate.Labeller
	// closers are called last first.
	closers []func()

	// A service that stands alone has state and sender. One of a fleet has worker.
	state  string
	sender *outbox.Sender
	worker *fleet.Worker

	crew atomic.Pointer[crew]
	// refusal is of the latest reload.
	refusal *fault.Tracker

	// Tests put their own in place of these.
	hidden    bool
	dialer    nats.CustomDialer
	lives     func() map[string]proof.Life
	now       func() time.Time
	send      func(context.Context, dispatch.Notification) error
	newReader func() capture.FrameReader
	encoder   record.Encoder
}

// Open starts a service with no cameras. Stored, if not nil, sees each anomaly and status
// message once it is safe. Log may be nil. Neither can hold the service up by blocking.
func Open(ctx context.Context, settings Settings, stored func(alert.Message), log *slog.Logger) (*Service, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	s := newService(settings)
	s.startLog(log)
	if err := s.open(ctx, stored); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func newService(settings Settings) *Service {
	s := &Service{settings: settings, now: time.Now, labeller: frigate.NewLabeller(settings.MQTT)}
	s.lives = s.ownLives
	s.crew.Store(new(crew))
	return s
}

func (s *Service) startLog(log *slog.Logger) {
	if log != nil {
		writer := async.NewCaller(waitingLogLines)
		s.closers = append(s.closers, writer.Close)
		log = slog.New(writer.Handler(log.Handler(), func() { s.reporter.CountDropped("log_lines", 1) }))
	}
	s.reporter = fault.NewReporter(log)
	s.refusal = s.reporter.Track(fault.Kind{Began: "keeping the old config", Ended: "the new config is in force"})
}

func (s *Service) open(ctx context.Context, stored func(alert.Message)) (err error) {
	store.Sweep()
	options := outbox.Options{
		Remote: connect.Remote(s.settings.NATS), Retention: s.settings.retention(), Observe: stored,
		Unstored: s.offer, Reporter: s.reporter,
	}
	if s.settings.Worker == nil {
		err = s.standAlone(ctx, options)
	} else {
		err = s.joinFleet(options)
	}
	if err != nil {
		return err
	}

	s.startNetwork()
	s.startArchivist()
	s.local = steer.NewLocal(&s.supervisor, s.broker.History)
	s.buttons = steer.Buttons{History: s.broker.History}
	requests, err := steer.Serve(s.broker.Conns(), s.local, s.reporter)
	if err != nil {
		return err
	}
	s.supervisor.Attach = requests.AddCamera
	s.closers = append(s.closers, requests.Close)
	if s.worker == nil {
		s.buttons.Cameras = s.local
		s.startNotifying(s.local)
	} else if len(s.settings.Notifiers) > 0 || s.settings.MQTT.URL != "" {
		s.reporter.Warn("a worker runs neither notifiers nor MQTT: run `oddcam notify` once for the fleet")
	}
	s.servePage(false)
	s.keepProving(ctx)
	s.keepBeating(s.allAreJudged)
	s.closers = append(s.closers, render.StopIdle, s.supervisor.Close)
	if s.page != nil {
		s.closers = append(s.closers, s.page.Close) // first, or an open page would be left with no cameras to call stale
	}
	return nil
}

func (s *Service) standAlone(ctx context.Context, options outbox.Options) (err error) {
	if err := s.openState(); err != nil {
		return err
	}
	s.broker, err = outbox.OpenEmbedded(ctx, outbox.EmbeddedOptions{
		Options: options, State: s.state, Listen: s.settings.NATSListen, PageToken: s.settings.Token,
		Hidden: s.hidden, Dialer: s.dialer, Hub: outbox.Hub{URL: s.settings.Hub, Domain: s.settings.HubDomain},
	})
	if err != nil && s.settings.NATS.URL == "" && s.settings.Hub == "" {
		return fmt.Errorf("%w (see --nats and --nats-listen)", err)
	} else if err != nil {
		return err
	}
	s.sender = s.broker.NewSender(connect.AnyCamera, nil)
	s.closers = append(s.closers, s.broker.Close, func() {
		ctx, cancel := context.WithTimeout(context.Background(), outbox.CloseGrace)
		defer cancel()
		s.sender.Close(ctx)
	})
	return s.listen(s.settings.State) // after the inventory, or it would make up secrets for lost ones
}

func (s *Service) joinFleet(options outbox.Options) (err error) {
	if s.settings.State != "" {
		s.reporter.Info("a worker keeps everything in NATS, and does not use the state folder")
	}
	if err := s.listen(""); err != nil {
		return err
	}
	s.broker, err = outbox.OpenFleet(options, s.settings.Worker.Name)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.broker.Close)
	s.worker = fleet.NewWorker(s.broker.Conns()[0], s.settings.Worker.Name, s.settings.Worker.Capacity, s.reporter.Logger)
	return nil
}

// listen takes the page's address, once it has read the secrets in a folder, if there is one.
func (s *Service) listen(state string) (err error) {
	s.secrets, err = secrets.Open(state, s.reporter.Logger)
	if err != nil || s.settings.Listen == "" {
		return err
	}
	options := web.Options{
		Address: s.settings.Listen, Token: s.settings.Token, LinkKey: s.linkKey(), Hosts: s.settings.hosts(),
		Embedders: s.settings.Embedders, Temporary: s.settings.Worker == nil && s.settings.State == "", Hidden: s.hidden,
	}
	s.page, err = web.Listen(options)
	// Some other program having so common a port is no reason not to watch.
	if errors.Is(err, syscall.EADDRINUSE) && options.Address == DefaultListen {
		s.reporter.Warn("the page's usual address is taken, so it gets another", "taken", options.Address)
		options.Address = "127.0.0.1:0"
		s.page, err = web.Listen(options)
	}
	if err != nil {
		return fmt.Errorf("the page: %w (see --listen)", err)
	}
	s.closers = append(s.closers, s.page.Close)
	return nil
}

func (s *Service) servePage(noCameras bool) {
	if s.page != nil {
		s.page.Serve(web.Backend{
			Local: s.local, Broker: s.broker, Worker: s.worker, NoCameras: noCameras, Buttons: s.buttons,
			Notifiers: shownNotifiers{s}, Setup: s.settings.Setup, Reporter: s.reporter,
		})
	}
}

// linkKey is the page's token, which a fleet's processes share, or else a secret of our own.
func (s *Service) linkKey() string {
	if s.settings.Token != "" {
		return s.settings.Token
	}
	return s.secrets.Get("link key")
}

// Page returns the page's URL, if there is one.
func (s *Service) Page() string {
	if s.page == nil {
		return ""
	}
	return s.page.URL()
}

// URL returns where to subscribe.
func (s *Service) URL() string { return s.broker.URL() }

// Close stops the cameras, and then delivers what it can.
func (s *Service) Close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	s.closers = nil
}

// Package web serves the live page, the JSON that it runs on, and what operators
// probe and scrape.
package web

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/fleet"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/steer"
)

const maxConnections = 256

//go:embed page
var embedded embed.FS

// Options say where to listen, and whom to let in.
type Options struct {
	Address string
	// Token, if not empty, is asked of everyone. An address or a host beyond loopback needs one.
	Token string
	// LinkKey is what links to events are signed with.
	LinkKey string
	// Hosts lists the names by which the page is reached, beside localhost and, beyond
	// loopback, this machine's name and any IP address.
	Hosts []string
	// Embedders are the origins, such as https://home.example, that may show the page in a frame.
	Embedders []string
	// Temporary has the page warn that changes will not outlast the process.
	Temporary bool
	// Hidden takes no address, so that a test on a made-up clock can call [Server.ServeHTTP].
	Hidden bool
}

// A Backend is what a server shows.
type Backend struct {
	Local  *steer.Local
	Broker *outbox.Broker
	// Worker, if not nil, has the page show the whole of its fleet.
	Worker *fleet.Worker
	// NoCameras says that the process only notifies.
	NoCameras bool
	// Buttons do what a link may.
	Buttons   steer.Buttons
	Notifiers Notifiers
	// Setup, if not nil, answers the owner's requests under /api/setup.
	Setup    http.Handler
	Reporter fault.Reporter
}

// A Server serves one process.
type Server struct {
	options  Options
	address  net.Addr
	listener net.Listener
	guard    guard
	sessions sessions
	http     http.Server

	backend Backend
	// cameras are those that the page shows.
	cameras steer.Cameras
}

// Listen takes the address, and answers nothing until [Server.Serve].
func Listen(options Options) (*Server, error) {
	address, err := net.ResolveTCPAddr("tcp", options.Address)
	if err != nil {
		return nil, err
	}
	if !address.IP.IsLoopback() && options.Token == "" {
		return nil, fmt.Errorf("listening on %s, %w", options.Address, errNoToken)
	}
	if err := CheckHosts(options.Hosts, options.Token); err != nil {
		return nil, err
	}
	s := &Server{
		options: options, address: address, guard: newGuard(options, address.IP.IsLoopback()),
		sessions: sessions{token: options.Token, framed: len(options.Embedders) > 0},
	}
	if options.Hidden {
		return s, nil
	}
	s.listener, err = net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	s.address = s.listener.Addr()
	return s, nil
}

// URL returns where the page is.
func (s *Server) URL() string { return "http://" + s.address.String() }

// Serve answers in the background, until Close.
func (s *Server) Serve(b Backend) {
	s.backend, s.cameras = b, b.Local
	s.sessions.open = newSessionStore(b.Broker.JetStream())
	if b.Worker != nil {
		s.cameras = steer.NewRemote(b.Broker.Conns()[0], func() map[string]string { return b.Worker.Roster().Cameras })
	}
	s.backend.Buttons.Cameras = cmp.Or(b.Buttons.Cameras, s.cameras)
	s.http.Handler = s.routes()
	s.http.ErrorLog = slog.NewLogLogger(b.Reporter.Handler(), slog.LevelWarn)
	s.http.ReadTimeout = 10 * time.Second
	s.http.WriteTimeout = time.Minute
	s.http.IdleTimeout = 30 * time.Second
	if s.listener != nil {
		go func() { _ = s.http.Serve(netutil.LimitListener(s.listener, maxConnections)) }()
	}
}

// ServeHTTP answers one request, after [Server.Serve].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.http.Handler.ServeHTTP(w, r) }

func (s *Server) routes() http.Handler {
	private := http.NewServeMux()
	private.Handle("GET /api/cameras", endpoint(s.listCameras))
	private.Handle("GET /api/cameras/{camera}", endpoint(s.showCamera))
	private.Handle("PATCH /api/cameras/{camera}", endpoint(s.changeCamera))
	private.Handle("GET /api/cameras/{camera}/habits", endpoint(s.showHabits))
	private.Handle("GET /api/cameras/{camera}/pictures/{view}", endpoint(s.showPicture))
	for _, method := range []string{http.MethodPut, http.MethodDelete} {
		private.Handle(method+" /api/cameras/{camera}/normal/{event}", s.judge(controls.Normal))
		private.Handle(method+" /api/cameras/{camera}/always/{event}", s.judge(controls.Always))
		private.Handle(method+" /api/events/{event}/keep", s.editing(s.keep))
		private.Handle(method+" /api/events/{event}/seen", s.editing(s.see))
	}
	private.Handle("PUT /api/seen", endpoint(s.seeEvents))
	private.Handle("DELETE /api/seen", endpoint(s.unseeEvents))
	private.Handle("GET /api/scorecard", endpoint(s.showScorecards))
	private.Handle("GET /api/events", endpoint(s.listEvents))
	private.Handle("GET /api/timeline", endpoint(s.showTimeline))
	private.Handle("GET /api/events/{event}", endpoint(s.showEvent))
	private.Handle("DELETE /api/events/{event}", endpoint(s.deleteEvent))
	private.Handle("GET /api/events/{event}/export", endpoint(s.exportEvent))
	private.Handle("GET /api/events/{event}/{evidence}", endpoint(s.showEvidence))
	private.Handle("POST /api/notifiers/{name}/test", endpoint(s.testNotifier))
	private.Handle("GET /api/notifiers/{name}/topic", s.requireOwner(endpoint(s.showTopic)))
	if setup := s.backend.Setup; setup != nil {
		private.Handle("/api/setup", s.requireOwner(setup))
		private.Handle("/api/setup/", s.requireOwner(setup))
	}
	private.Handle("GET /metrics", s.metrics())

	page, _ := fs.Sub(embedded, "page")
	public := http.NewServeMux()
	public.Handle("/", http.FileServerFS(page))
	public.Handle("/api/", s.sessions.require(private))
	public.Handle("/metrics", s.sessions.require(private))
	public.Handle("POST /api/session", endpoint(s.sessions.signIn))
	public.Handle("DELETE /api/session", endpoint(s.sessions.signOut))
	public.Handle("GET /e/{event}/{pass}/{$}", s.requireLink(s.showLinkedEvent))
	public.Handle("GET /e/{event}/{pass}/{evidence}", s.requireLink(s.showEvidence))
	public.Handle("POST /e/{event}/{pass}/{action}", s.requireLink(s.act))
	public.HandleFunc("/e/", refuseLink)
	public.Handle("GET /healthz", endpoint(s.health))
	public.Handle("GET /readyz", endpoint(s.readiness))
	return s.guard.refuseForeign(public)
}

// Close drops every connection.
func (s *Server) Close() {
	_ = s.http.Close()
	if s.listener != nil {
		_ = s.listener.Close()
	}
}

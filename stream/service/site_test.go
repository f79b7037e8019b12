package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

// onSite runs a test on a made-up clock. It has a process of its own, since the NATS client shares
// its timers across the process, and the site takes over its disk and its HTTP.
func onSite(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	if !natstest.InOwnProcess(t) {
		return
	}
	cameratest.Model()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, time.March, 22, 12, 0, 0, 0, time.UTC)))
		s := newSite(t)
		http.DefaultTransport = s
		defer time.Sleep(time.Hour) // for the server's last goroutines
		defer s.stop()
		test(t, s)
	})
}

// A site is a whole service, with its embedded server, its page and its notifiers. Its camera, gate,
// shows the generated scene, and any other host is its owner's phone.
type site struct {
	*Service
	t *testing.T
	// These may be changed before each start.
	settings Settings
	gate     Camera
	reader   *cameratest.Reader
	encoder  cameratest.Encoder

	// sink and log are the present process's, which end stops.
	sink *cameratest.Sink
	log  *natstest.Log
	end  func()

	isPhoneAway atomic.Bool
	mu          sync.Mutex
	// received has all that has reached the phone but for the hellos, and presses the lines of their topic.
	received, hellos []delivery
	presses          []string
}

// A delivery is a request that has reached the phone.
type delivery struct {
	*http.Request
	body string
}

func newSite(t *testing.T) *site {
	s := &site{t: t, settings: DefaultSettings(), gate: live(), reader: cameratest.NewReader(), end: func() {}}
	s.settings.State, s.gate.Model = t.TempDir(), writeStarter(t, time.Minute)
	return s
}

// open returns a process that has yet to watch its camera.
func (s *site) open() (*Service, error) {
	sink, log := new(cameratest.Sink), natstest.NewLog()
	p := newService(s.settings)
	p.hidden, p.encoder = true, s.encoder
	p.newReader = func() capture.FrameReader { return s.reader }
	p.startLog(log.Logger)
	if err := p.open(s.t.Context(), func(m alert.Message) { _ = sink.Take(m) }); err != nil {
		p.Close()
		return nil, err
	}
	s.sink, s.log = sink, log
	return p, nil
}

// start starts a process, and gives it a second.
func (s *site) start() {
	p := natstest.Must(s.open())
	ctx, cancel := context.WithCancel(s.t.Context())
	cameras, done := map[string]Camera{"gate": s.gate}, make(chan error)
	go func() { done <- p.Run(ctx, cameras, nil) }()
	s.Service, s.end = p, sync.OnceFunc(func() {
		cancel()
		assert.NoError(s.t, <-done)
		p.Close()
	})
	pass(time.Second)
}

// startIdle starts a process that has no camera.
func (s *site) startIdle() {
	s.Service = natstest.Must(s.open())
	s.end = sync.OnceFunc(s.Close)
	pass(time.Second)
}

func (s *site) stop() { s.end() }

// kill ends the process. The next finds only what is on disk at this moment.
func (s *site) kill() {
	synctest.Wait()
	left := s.t.TempDir()
	require.NoError(s.t, os.CopyFS(left, os.DirFS(s.settings.State)))
	s.stop()
	s.settings.State = left
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// rides has a cyclist come in two seconds, and then every ridePeriod.
func (s *site) rides() {
	var times []time.Duration
	for n := range time.Duration(20) {
		times = append(times, 2*time.Second+n*ridePeriod)
	}
	s.reader = cameratest.NewReader(times...)
}

const ridePeriod = 15 * time.Second

// RoundTrip is the network.
func (s *site) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	r = r.Clone(r.Context())
	r.Body = cmp.Or[io.ReadCloser](r.Body, http.NoBody)
	if r.URL.Host == DefaultListen {
		r.Host = r.URL.Host
		s.page.ServeHTTP(w, r)
		return w.Result(), nil
	}
	if s.isPhoneAway.Load() {
		return nil, syscall.ECONNREFUSED
	}
	if strings.HasSuffix(r.URL.Path, "/json") {
		stream, lines := io.Pipe()
		go s.streamPresses(r.Context(), lines)
		return &http.Response{StatusCode: http.StatusOK, Body: stream}, nil
	}
	body, err := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case strings.Contains(r.URL.Path, "oddcam-presses-"):
		s.presses = append(s.presses,
			fmt.Sprintf(`{"event": "message", "id": "%d", "time": %d, "message": %q}`, len(s.presses), time.Now().Unix(), body))
	case strings.HasPrefix(r.URL.Query().Get("title"), "Hello"):
		s.hellos = append(s.hellos, delivery{r, string(body)})
	default:
		s.received = append(s.received, delivery{r, string(body)})
	}
	return w.Result(), err
}

// streamPresses is an ntfy that does not know the ID to start after, and so sends all that it has.
func (s *site) streamPresses(ctx context.Context, to *io.PipeWriter) {
	defer to.Close()
	for sent := 0; async.Sleep(ctx, time.Second) == nil; {
		s.mu.Lock()
		lines := append([]string{`{"event": "keepalive"}`}, s.presses[sent:]...)
		sent = len(s.presses)
		s.mu.Unlock()
		fmt.Fprintln(to, strings.Join(lines, "\n"))
	}
}

// deliveries returns what has reached the phone so far.
func (s *site) deliveries() []delivery {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

// A reply is the page's.
type reply struct {
	code    int
	body    string
	cookies []*http.Cookie
}

// call makes a request of a URL or of a path of the page, with headers given as name and value in turn.
func (s *site) call(method, url, body string, headers ...string) reply {
	if strings.HasPrefix(url, "/") {
		url = s.Page() + url
	}
	request := natstest.Must(http.NewRequest(method, url, strings.NewReader(body)))
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	return reply{response.StatusCode, string(natstest.Must(io.ReadAll(response.Body))), response.Cookies()}
}

// api makes a request that must succeed.
func (s *site) api(method, path, body string) string {
	s.t.Helper()
	r := s.call(method, "/api/"+path, body)
	require.Less(s.t, r.code, 300, r.body)
	return r.body
}

func decoded[T any](t *testing.T, text string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func (s *site) status() camera.Status {
	return decoded[camera.Status](s.t, s.api("GET", "cameras/gate", ""))
}

func (s *site) events(query string) []inbox.Event {
	return decoded[struct{ Events []inbox.Event }](s.t, s.api("GET", "events?"+query, "")).Events
}

// latest returns the event of the latest message of a type.
func (s *site) latest(kind alert.Type) *alert.Anomaly {
	s.t.Helper()
	messages := s.sink.Of(kind)
	require.NotEmpty(s.t, messages)
	return messages[len(messages)-1].Anomaly
}

// expire does to the evidence what a week does.
func (s *site) expire() {
	stream := natstest.Must(s.broker.JetStream().Stream(s.t.Context(), "OBJ_ODDCAM_EVIDENCE"))
	require.NoError(s.t, stream.Purge(s.t.Context()))
}

package outbox

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

const (
	startTimeout = time.Minute
	// namePrefix starts the name by which a server greets its clients.
	namePrefix = "oddcam-"
)

// serverOptions configure a server.
type serverOptions struct {
	// Dir is where JetStream stores, in at most MaxStore bytes.
	Dir      string
	MaxStore int64
	// Address is where the server listens. With none, it serves this process alone.
	Address string
	// Token, if not empty, is asked of every client. Beyond loopback it is required.
	Token string
	// Listeners lets a client with no token hear the cameras' messages, and do nothing else.
	Listeners bool
	// Hub is joined if it has a URL, with the credentials and TLS files of HubLogin.
	Hub      Hub
	HubLogin connect.Remote
	Log      *slog.Logger
}

// A embedded is a running server. It has no JetStream until [embedded.RestartJetStream].
type embedded struct {
	options serverOptions
	server  *server.Server
	gate    *gate
	// failed is woken when a write has, after which its stream takes nothing until a restart.
	failed chan struct{}
}

// startServer starts a server. JetStream starts apart, so that a full disk cannot keep
// subscribers from connecting.
func startServer(o serverOptions) (*embedded, error) {
	// NoSigs leaves signals to the program. SyncAlways makes an acknowledgement outlast a power cut.
	options := &server.Options{NoSigs: true, SyncAlways: true, StoreDir: o.Dir, DontListen: o.Address == ""}
	options.ServerName = namePrefix + rand.Text()
	if o.Address != "" {
		if err := setAddress(options, o.Address, o.Token != "" && !o.Listeners); err != nil {
			return nil, err
		}
	}
	s := &embedded{options: o, failed: make(chan struct{}, 1)}
	s.gate = &gate{owner: s, hubSecret: rand.Text()}
	options.CustomClientAuthentication = s.gate
	if o.Hub.URL != "" {
		if err := addLeaf(options, o.Hub, o.HubLogin); err != nil {
			return nil, err
		}
	}
	var err error
	s.server, err = server.NewServer(options)
	if err != nil {
		return nil, err
	}
	log := serverLog{o.Log, make(chan error, 1), s.failed}
	s.server.SetLogger(log, false, false)
	s.server.Start()
	if err := s.awaitReady(log.fatal); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// isAt reports whether another oddcam's server has an address.
func isAt(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(connect.RequestTimeout))
	greeting, _ := bufio.NewReader(conn).ReadSlice('\n')
	return bytes.Contains(greeting, []byte(`"server_name":"`+namePrefix))
}

func setAddress(options *server.Options, address string, guarded bool) error {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return err
	}
	if !resolved.IP.IsLoopback() && !guarded {
		return fmt.Errorf("listening on %s, beyond loopback, needs a token: set $ODDCAM_NATS_TOKEN, or "+
			"nats.token in the config file", address)
	}
	options.Host = netip.IPv4Unspecified().String()
	if resolved.IP != nil {
		options.Host = resolved.IP.String()
	}
	options.Port = cmp.Or(resolved.Port, server.RANDOM_PORT)
	return nil
}

func (s *embedded) awaitReady(fatal <-chan error) error {
	deadline := time.After(startTimeout)
	for !s.server.ReadyForConnections(50 * time.Millisecond) {
		select {
		case err := <-fatal:
			return err
		case <-deadline:
			return errors.New("it did not start")
		default:
		}
	}
	return nil
}

// RestartJetStream starts JetStream from what is on disk. Clients stay connected.
func (s *embedded) RestartJetStream() error {
	if err := s.server.ShutdownJetStream(); err != nil {
		return err
	}
	select {
	case <-s.failed: // that is now behind it
	default:
	}
	err := s.server.EnableJetStream(&server.JetStreamConfig{
		StoreDir: s.options.Dir, MaxStore: s.options.MaxStore, MaxMemory: 64 << 20, SyncAlways: true,
	})
	// A server with a second account gives JetStream to none of them unasked.
	if global := s.server.GlobalAccount(); err == nil && !global.JetStreamEnabled() {
		err = global.EnableJetStream(nil, nil)
	}
	if err != nil {
		return err
	}
	return s.removeDamagedConsumers()
}

// removeDamagedConsumers removes the files of those that have not loaded, which would keep their names from
// ever being used again. A consumer holds only a place in its stream.
func (s *embedded) removeDamagedConsumers() error {
	loaded, err := s.server.Jsz(&server.JSzOptions{Accounts: true, Streams: true, Consumer: true})
	if err != nil {
		return err
	}
	for _, account := range loaded.AccountDetails {
		for _, stream := range account.Streams {
			folder := filepath.Join(loaded.Config.StoreDir, account.Name, "streams", stream.Name, "obs")
			stored, _ := os.ReadDir(folder) // whoever needs a consumer that stays damaged says so
			for _, entry := range stored {
				if !slices.ContainsFunc(stream.Consumer, func(c *server.ConsumerInfo) bool { return c.Name == entry.Name() }) {
					s.options.Log.Warn("a reader's place among the alerts is damaged, and is found afresh", "name", entry.Name())
					_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
				}
			}
		}
	}
	return nil
}

// Connect returns a connection from within the process.
func (s *embedded) Connect() (*connect.Conn, error) { return s.connect(s.options.Token) }

func (s *embedded) connect(token string) (*connect.Conn, error) {
	return connect.Dial(connect.Remote{Token: token}, s.options.Log, nats.InProcessServer(s.server))
}

// URL returns where clients can connect.
func (s *embedded) URL() string { return s.server.ClientURL() }

// Close stops the server.
func (s *embedded) Close() {
	// Shutdown sleeps with a lock that a request under way may need. Under a simulated clock neither
	// would ever go on, so such a request gets its turn first.
	time.Sleep(time.Millisecond)
	s.server.Shutdown()
	s.server.WaitForShutdown()
}

// serverLog passes on the server's errors. Its warnings are routine after a crash, and the
// inventory finds any real loss, so they are for debugging.
type serverLog struct {
	log    *slog.Logger
	fatal  chan error
	failed chan struct{}
}

// writeFailure matches the only sign that the server gives of one.
var writeFailure = regexp.MustCompile(`write error|will be DISABLED`)

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}

func (l serverLog) Warnf(format string, args ...any) {
	l.log.Debug("embedded NATS server", "warning", fmt.Sprintf(format, args...))
}

func (l serverLog) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	l.log.Warn("embedded NATS server", "error", text)
	if writeFailure.MatchString(text) {
		wake(l.failed)
	}
}

func (l serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

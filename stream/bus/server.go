package bus

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// startServer embeds a JetStream server that stores in the outbox's folder. With
// no address it takes connections from this process only. The link may be nil.
func startServer(outbox OutboxOptions, address, token string, link *uplink) (*server.Server, error) {
	options := &server.Options{
		JetStream: true, StoreDir: outbox.Dir, SyncAlways: true, NoSigs: true,
		// The default would be a share of the free disk, which may be nothing.
		JetStreamMaxStore: 1<<30 + 2*outbox.Retention.bucket().MaxBytes, JetStreamMaxMemory: 64 << 20,
		DontListen: address == "", Authorization: token,
	}
	if address != "" {
		resolved, err := net.ResolveTCPAddr("tcp", address)
		if err != nil {
			return nil, err
		}
		if !resolved.IP.IsLoopback() && token == "" {
			return nil, fmt.Errorf("listening on %s, beyond loopback, needs a token", address)
		}
		options.Host, options.Port = netip.IPv4Unspecified().String(), cmp.Or(resolved.Port, server.RANDOM_PORT)
		if resolved.IP != nil {
			options.Host = resolved.IP.String()
		}
	}
	newServer := server.NewServer
	if link != nil {
		newServer = link.newServer
	}
	s, err := newServer(options)
	if err != nil {
		return nil, err
	}
	logger := serverLog{outbox.Log, make(chan error, 1)}
	s.SetLogger(logger, false, false)
	s.Start()
	for deadline := time.Now().Add(time.Minute); !s.ReadyForConnections(50 * time.Millisecond); {
		select {
		case err = <-logger.fatal:
		default:
			if time.Now().Before(deadline) {
				continue
			}
			err = errors.New("it did not start")
		}
		s.Shutdown()
		return nil, err
	}
	if link != nil {
		// A server with a second account gives JetStream to none of them unasked.
		if err := s.GlobalAccount().EnableJetStream(nil, nil); err != nil {
			s.Shutdown()
			return nil, err
		}
	}
	return s, nil
}

// serverLog passes on the embedded server's errors, and drops its chatter.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
}

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Warnf(string, ...any)   {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}

func (l serverLog) Errorf(format string, args ...any) {
	l.log.Warn("embedded NATS server", "error", fmt.Sprintf(format, args...))
}

func (l serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

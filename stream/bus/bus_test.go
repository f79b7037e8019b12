package bus_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
)

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startServer(t *testing.T, options *server.Options) *server.Server {
	options.Host, options.StoreDir, options.NoSigs = "127.0.0.1", t.TempDir(), true
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	s := must(server.NewServer(options))
	s.Start()
	t.Cleanup(s.Shutdown)
	require.True(t, s.ReadyForConnections(time.Minute))
	return s
}

func status(id int) alert.Message {
	return alert.Message{ID: strconv.Itoa(id), Type: alert.CameraStatus, Status: &alert.Status{Camera: "c", State: "watching"}}
}

func connect(t *testing.T, remote bus.Remote) *bus.Client {
	client := must(bus.Connect(remote, quiet))
	t.Cleanup(client.Close)
	return client
}

// receive returns the messages up to and including the one with the given ID.
func receive(t *testing.T, s *bus.Subscription, last string) (ids []string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	enough := errors.New("enough")
	require.ErrorIs(t, s.Each(ctx, func(m alert.Message) error {
		if ids = append(ids, m.ID); m.ID == last {
			return enough
		}
		return nil
	}), enough)
	return ids
}

type logBook struct {
	sync.Mutex
	text bytes.Buffer
}

func (l *logBook) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(p)
}

func openOutbox(t *testing.T, options bus.OutboxOptions) (*bus.Outbox, *logBook) {
	log := new(logBook)
	options.Log = slog.New(slog.NewTextHandler(log, nil))
	return must(bus.OpenOutbox(t.Context(), options)), log
}

func TestAlertsWaitOutAnOutageAndAnOverflowIsReported(t *testing.T) {
	gone := startServer(t, &server.Options{})
	url := gone.ClientURL()
	_, port, _ := net.SplitHostPort(gone.Addr().String())
	gone.Shutdown()

	options := bus.OutboxOptions{Dir: t.TempDir(), Remote: bus.Remote{URL: url}, Capacity: 5}
	outbox, log := openOutbox(t, options)
	for id := 1; id <= 8; id++ {
		outbox.Send(status(id))
	}
	outbox.Close()
	require.Equal(t, 1, strings.Count(log.text.String(), "overflow"))

	startServer(t, &server.Options{JetStream: true, Port: must(strconv.Atoi(port))})
	outbox, log = openOutbox(t, options)
	require.Equal(t, []string{"4", "5", "6", "7", "8"}, receive(t, must(connect(t, options.Remote).Resume(t.Context(), "test")), "8"))
	outbox.Close()
	require.Regexp(t, "lost to an overflow.*at_least=[23]", log.text.String())
}

func TestAnEventLeftOpenIsEndedAtTheNextStart(t *testing.T) {
	options := bus.OutboxOptions{Dir: t.TempDir(), Listen: "127.0.0.1:0"}
	outbox, _ := openOutbox(t, options)
	open, closed := alert.Anomaly{Camera: "c", EventID: "open"}, alert.Anomaly{Camera: "c", EventID: "closed"}
	outbox.Send(alert.Message{ID: "1", Type: alert.AnomalyStarted, Anomaly: &open})
	outbox.Send(alert.Message{ID: "2", Type: alert.AnomalyStarted, Anomaly: &closed})
	outbox.Send(closed.End(time.Now()))
	outbox.Close()

	outbox, _ = openOutbox(t, options)
	defer outbox.Close()
	outbox.Send(status(3))
	subscription := must(connect(t, bus.Remote{URL: outbox.URL()}).Resume(t.Context(), "test"))
	require.Equal(t, []string{"1", "2", "closed-ended", "open-ended", "3"}, receive(t, subscription, "3"))
}

func TestAnExistingStreamIsUsedAsItIs(t *testing.T) {
	s := startServer(t, &server.Options{JetStream: true})
	conn := must(nats.Connect(s.ClientURL()))
	defer conn.Close()
	stream := must(must(jetstream.New(conn)).CreateStream(t.Context(), jetstream.StreamConfig{Name: "MINE", Subjects: []string{"oddcam.>"}}))

	client := connect(t, bus.Remote{URL: s.ClientURL()})
	for _, id := range []int{1, 1, 2} {
		require.NoError(t, client.Publish(t.Context(), status(id)))
	}
	info := must(stream.Info(t.Context()))
	require.EqualValues(t, 2, info.State.Msgs, "a repeated ID is stored once")
	require.Equal(t, []string{"oddcam.>"}, info.Config.Subjects)
}

func TestAServerWithoutJetStream(t *testing.T) {
	remote := bus.Remote{URL: startServer(t, &server.Options{}).ClientURL()}
	subscription := must(connect(t, remote).Subscribe())
	outbox, log := openOutbox(t, bus.OutboxOptions{Dir: t.TempDir(), Remote: remote})
	outbox.Send(status(1))
	outbox.Send(status(2))
	require.Equal(t, []string{"1", "2"}, receive(t, subscription, "2"))
	outbox.Close()
	require.Equal(t, 1, strings.Count(log.text.String(), "no JetStream"))

	_, err := connect(t, remote).Resume(t.Context(), "test")
	require.ErrorContains(t, err, "no JetStream")
}

func TestTokenAndTLS(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	web.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600))
	s := startServer(t, &server.Options{JetStream: true, Authorization: "s3cret", TLSConfig: &tls.Config{Certificates: web.TLS.Certificates}})

	require.NoError(t, connect(t, bus.Remote{URL: s.ClientURL(), Token: "s3cret", CA: ca}).Publish(t.Context(), status(1)))
	for _, remote := range []bus.Remote{
		{URL: s.ClientURL(), Token: "s3cret"},
		{URL: fmt.Sprintf("tls://me:s3cret@%s", s.Addr()), CA: ca},
		{URL: fmt.Sprintf("tls://me:s3cret%%@%s", s.Addr()), CA: ca},
	} {
		_, err := bus.Connect(remote, quiet)
		require.ErrorContains(t, err, s.Addr().String())
		require.NotContains(t, err.Error(), "s3cret")
	}
}

func TestCredentialsFile(t *testing.T) {
	operator, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	accounts, accountID := new(server.MemAccResolver), must(account.PublicKey())
	require.NoError(t, accounts.Store(accountID, must(jwt.NewAccountClaims(accountID).Encode(operator))))
	s := startServer(t, &server.Options{TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: accounts})

	creds := filepath.Join(t.TempDir(), "user.creds")
	claims := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	require.NoError(t, os.WriteFile(creds, must(jwt.FormatUserConfig(claims, must(user.Seed()))), 0o600))
	require.NoError(t, connect(t, bus.Remote{URL: s.ClientURL(), Credentials: creds}).Publish(t.Context(), status(1)))
	_, err := bus.Connect(bus.Remote{URL: s.ClientURL()}, quiet)
	require.ErrorIs(t, err, nats.ErrAuthorization)
}

func TestTheEmbeddedServerRefusesBadAddresses(t *testing.T) {
	taken := startServer(t, &server.Options{}).Addr().String()
	for address, want := range map[string]string{":0": "needs a token", taken: "already in use"} {
		_, err := bus.OpenOutbox(t.Context(), bus.OutboxOptions{Dir: t.TempDir(), Listen: address})
		require.ErrorContains(t, err, want)
	}
}

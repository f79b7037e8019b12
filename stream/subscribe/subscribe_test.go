package subscribe

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func TestASubscriberLinksNeitherCgoNorTheServer(t *testing.T) {
	list := exec.Command("go", "list", "-deps", ".")
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	dependencies := string(natstest.Must(list.Output()))
	require.Contains(t, dependencies, "nats.go")
	require.NotRegexp(t, "nats-server|gocv|oddcam/model", dependencies)
}

func TestAStrangersMessageIsPassedOver(t *testing.T) {
	client := natstest.Must(Connect(Remote(natstest.Start(t, "").Remote("")), nil))
	defer client.Close()
	_, err := client.Resume(t.Context(), "me")
	require.ErrorContains(t, err, "no JetStream")

	subscription, status := natstest.Must(client.Subscribe()), natstest.Status(1)
	for _, body := range [][]byte{[]byte("this draws a warning"), natstest.Must(status.MarshalJSON())} {
		require.NoError(t, client.conn.Publish(status.Subject(), body))
	}
	require.ErrorIs(t, subscription.Each(t.Context(), func(m alert.Message) error {
		require.Equal(t, status.Status, m.Status)
		return io.EOF
	}), io.EOF)
}

func TestTokenAndTLS(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	web.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE",
		Bytes: web.Certificate().Raw}), 0o600))
	s := natstest.StartWith(t, &server.Options{
		JetStream: true, Authorization: "s3cret", TLSConfig: &tls.Config{Certificates: web.TLS.Certificates},
	})

	natstest.Must(Connect(Remote{URL: s.ClientURL(), Token: "s3cret", CA: ca}, nil)).Close()
	for _, remote := range []Remote{
		{URL: s.ClientURL(), Token: "s3cret"},
		{URL: fmt.Sprintf("tls://me:s3cret@%s", s.Addr()), CA: ca},
		{URL: fmt.Sprintf("tls://me:s3cret%%@%s", s.Addr()), CA: ca},
	} {
		_, err := Connect(remote, nil)
		require.ErrorContains(t, err, s.Addr().String())
		require.NotContains(t, err.Error(), "s3cret")
	}
}

func TestCredentialsFile(t *testing.T) {
	operator := natstest.Must(nkeys.CreateOperator())
	account := natstest.Must(nkeys.CreateAccount())
	user := natstest.Must(nkeys.CreateUser())
	accounts, accountID := new(server.MemAccResolver), natstest.Must(account.PublicKey())
	require.NoError(t, accounts.Store(accountID, natstest.Must(jwt.NewAccountClaims(accountID).Encode(operator))))
	s := natstest.StartWith(t, &server.Options{
		TrustedKeys: []string{natstest.Must(operator.PublicKey())}, AccountResolver: accounts,
	})

	creds := filepath.Join(t.TempDir(), "user.creds")
	claims := natstest.Must(jwt.NewUserClaims(natstest.Must(user.PublicKey())).Encode(account))
	require.NoError(t, os.WriteFile(creds, natstest.Must(jwt.FormatUserConfig(claims, natstest.Must(user.Seed()))), 0o600))
	natstest.Must(Connect(Remote{URL: s.ClientURL(), Credentials: creds}, nil)).Close()
	_, err := Connect(Remote{URL: s.ClientURL()}, nil)
	require.ErrorIs(t, err, nats.ErrAuthorization)
}

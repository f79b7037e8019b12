package bus

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// DefaultHubDomain is the JetStream domain of a hub that names none.
const DefaultHubDomain = "hub"

// A Hub is a server that the embedded one joins as a leaf node.
type Hub struct {
	// URL is that of its port for leaf nodes. It may list several, with commas,
	// and may hold a login.
	URL string
	// Domain is that of its JetStream.
	Domain string
}

// uplinkAccount is the embedded server's account that the hub sees. It is apart
// from that of the outbox, or the hub would hear each message before its turn and
// its evidence, and the outbox would store those of other sites.
const uplinkAccount = "uplink"

// An uplink makes the embedded server a leaf node.
type uplink struct {
	remote *server.RemoteLeafOpts
	domain string
	server *server.Server
	// token is asked of the site's clients, and secret lets this process into the account.
	token, secret string
}

// newUplink returns nil if there is no hub. The files of r are for the hub, and
// its token for the site's clients.
func newUplink(hub Hub, r Remote) (*uplink, error) {
	if hub.URL == "" {
		return nil, nil
	}
	u := &uplink{
		remote: &server.RemoteLeafOpts{LocalAccount: uplinkAccount, Credentials: r.Credentials},
		domain: cmp.Or(hub.Domain, DefaultHubDomain), token: r.Token, secret: rand.Text(),
	}
	for address := range strings.SplitSeq(hub.URL, ",") {
		parsed, err := url.Parse(strings.TrimSpace(address))
		if err != nil || parsed.Host == "" { // the parser's error would quote the password
			return nil, errors.New("the hub's URL is not one such as nats-leaf://hub:7422")
		}
		u.remote.URLs, u.remote.TLS = append(u.remote.URLs, parsed), u.remote.TLS || parsed.Scheme == "tls"
	}
	if r.CA != "" || r.Cert != "" || r.Key != "" {
		config, err := server.GenTLSConfig(&server.TLSConfigOpts{CaFile: r.CA, CertFile: r.Cert, KeyFile: r.Key})
		if err != nil {
			return nil, fmt.Errorf("TLS for the hub: %w", err)
		}
		config.RootCAs, config.ClientCAs = config.ClientCAs, nil // it was made for a server
		u.remote.TLSConfig = config
	}
	return u, nil
}

func (u *uplink) newServer(options *server.Options) (_ *server.Server, err error) {
	options.Accounts = []*server.Account{server.NewAccount(uplinkAccount)}
	options.LeafNode.Remotes = []*server.RemoteLeafOpts{u.remote}
	options.PingInterval = 10 * time.Second // a link may die without a word
	options.Authorization, options.CustomClientAuthentication = "", u
	u.server, err = server.NewServer(options)
	return u.server, err
}

// Check implements [server.Authentication].
func (u *uplink) Check(client server.ClientAuthentication) bool {
	offers := func(token string) bool {
		return subtle.ConstantTimeCompare([]byte(client.GetOpts().Token), []byte(token)) == 1
	}
	if !offers(u.secret) {
		return u.token == "" || offers(u.token)
	}
	account, err := u.server.LookupAccount(uplinkAccount)
	if err == nil {
		client.RegisterUser(&server.User{Account: account})
	}
	return err == nil
}

// connect returns a client that sees the hub as its server.
func (u *uplink) connect(log *slog.Logger) (*Client, error) {
	c, err := connect(Remote{Token: u.secret}, log, nats.InProcessServer(u.server))
	if err != nil {
		return nil, err
	}
	c.linked = func() bool { return u.server.NumLeafNodes() > 0 }
	c.js, err = jetstream.NewWithDomain(c.conn, u.domain)
	return c, err
}

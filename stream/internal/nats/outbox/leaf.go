package outbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// DefaultHubDomain is the JetStream domain of a hub that names none.
const DefaultHubDomain = "hub"

// A Hub is a server that the embedded one joins as a leaf node.
type Hub struct {
	// URL is that of the hub's port for leaf nodes. It may list several, with commas,
	// and may hold a login.
	URL string
	// Domain is that of the hub's JetStream.
	Domain string
}

// hubAccount is the embedded server's account that the hub sees. In the spool's account
// the hub would hear each message before its turn and its evidence, and the spool would
// store those of other sites.
const hubAccount = "uplink"

// User returns the name that a site logs in to its hub by, or "". A login with no password is a token.
func (h Hub) User() string {
	first, _, _ := strings.Cut(h.URL, ",")
	u, err := url.Parse(strings.TrimSpace(first))
	if err != nil {
		return ""
	}
	if _, hasPassword := u.User.Password(); !hasPassword {
		return ""
	}
	return u.User.Username()
}

// addLeaf adds the link to a hub to a server's options.
func addLeaf(options *server.Options, hub Hub, login connect.Remote) error {
	remote := &server.RemoteLeafOpts{LocalAccount: hubAccount, Credentials: login.Credentials}
	for address := range strings.SplitSeq(hub.URL, ",") {
		parsed, err := url.Parse(strings.TrimSpace(address))
		if err != nil || parsed.Host == "" { // the parser's error would quote the password
			return errors.New("the hub's URL is not one such as nats-leaf://hub:7422")
		}
		remote.URLs = append(remote.URLs, parsed)
		remote.TLS = remote.TLS || parsed.Scheme == "tls"
	}
	if login.CA != "" || login.Cert != "" || login.Key != "" {
		config, err := server.GenTLSConfig(&server.TLSConfigOpts{CaFile: login.CA, CertFile: login.Cert, KeyFile: login.Key})
		if err != nil {
			return fmt.Errorf("TLS for the hub: %w", err)
		}
		config.RootCAs, config.ClientCAs = config.ClientCAs, nil // the config was made for a server
		remote.TLSConfig = config
	}

	options.Accounts = []*server.Account{server.NewAccount(hubAccount)}
	options.LeafNode.Remotes = []*server.RemoteLeafOpts{remote}
	options.PingInterval = 10 * time.Second // a link may die without closing
	return nil
}

// ConnectToHub returns a connection that sees the hub as its server. There must be a hub.
func (s *embedded) ConnectToHub() (*connect.Conn, error) {
	conn, err := s.connect(s.gate.hubSecret)
	if err != nil {
		return nil, err
	}
	linked := func() bool { return s.server.NumLeafNodes() > 0 }
	return conn, conn.UseHub(cmp.Or(s.options.Hub.Domain, DefaultHubDomain), linked)
}

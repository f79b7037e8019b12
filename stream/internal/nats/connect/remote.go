package connect

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"
)

// A Remote says how to reach a NATS server.
type Remote struct {
	// URL may list several servers, with commas, and may hold a login.
	URL string
	// Credentials is the path of a .creds file.
	Credentials string
	Token       string
	// CA, Cert and Key are paths of PEM files: the authority to trust, and our own pair.
	CA, Cert, Key string
}

// These take a list of servers apart. A login runs to the last @, so that it may hold any character.
var (
	schemePattern  = regexp.MustCompile(`^\s*[a-zA-Z-]+://`)
	serversPattern = regexp.MustCompile(`^[\w.:\[\]-]*(,\s*([a-zA-Z-]+://)?[\w.:\[\]-]+)*`)
)

// String returns the servers' schemes, hosts and ports. Any other part may hold a secret.
func (r Remote) String() string {
	scheme := schemePattern.FindString(r.URL)
	rest := r.URL[len(scheme):]
	login := rest[:strings.LastIndex(rest, "@")+1]
	if strings.Contains(login, "?") {
		return scheme + "…" // what follows the @ may be the host, or the end of a query
	}
	return scheme + serversPattern.FindString(rest[len(login):])
}

// IsLoopback reports whether a host's name or address can only be of this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || (err == nil && ip.IsLoopback())
}

func (r Remote) options() []nats.Option {
	var options []nats.Option
	if r.Credentials != "" {
		options = append(options, nats.UserCredentials(r.Credentials))
	}
	if r.Token != "" {
		options = append(options, nats.Token(r.Token))
	}
	if r.CA != "" {
		options = append(options, nats.RootCAs(r.CA))
	}
	if r.Cert != "" || r.Key != "" {
		options = append(options, nats.ClientCert(r.Cert, r.Key))
	}
	return options
}

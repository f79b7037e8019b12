package natsconn

import (
	"regexp"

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

var loginPattern = regexp.MustCompile(`(?s)^([a-z]+://)?.*@`)

// String returns the URL without any login.
func (r Remote) String() string { return loginPattern.ReplaceAllString(r.URL, "$1") }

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

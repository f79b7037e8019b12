package outbox

import (
	"crypto/subtle"

	"github.com/nats-io/nats-server/v2/server"
)

// A gate decides what each client of a server may do.
type gate struct {
	owner *embedded
	// hubSecret lets this process, and no other client, into the account that the hub sees.
	hubSecret string
}

// Check implements [server.Authentication].
func (g *gate) Check(client server.ClientAuthentication) bool {
	offers := func(token string) bool {
		return subtle.ConstantTimeCompare([]byte(client.GetOpts().Token), []byte(token)) == 1
	}
	o := g.owner.options
	switch {
	case offers(g.hubSecret):
		account, err := g.owner.server.LookupAccount(hubAccount)
		if err != nil {
			return false
		}
		client.RegisterUser(&server.User{Account: account})
		return true
	case o.Token == "" || offers(o.Token):
		return true
	case o.Listeners && offers(""):
		client.RegisterUser(&server.User{Permissions: listenOnly()})
		return true
	}
	return false
}

// listenOnly allows no request at all, since a request can have its reply sent to any subject.
func listenOnly() *server.Permissions {
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Deny: []string{">"}},
		Subscribe: &server.SubjectPermission{Allow: []string{"oddcam.>"}},
	}
}

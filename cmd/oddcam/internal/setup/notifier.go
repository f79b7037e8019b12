package setup

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"

	"github.com/oddcam/oddcam/stream/notify"
)

// notifierSchemes has the types that the page may set up. A command is not among them.
var notifierSchemes = map[string][]string{
	notify.Ntfy: {"https", "http"}, notify.Webhook: {"https", "http"}, notify.Email: {"smtp", "smtps"},
}

// A notifierRequest is all that the page may say of one. A password with no user name is a token.
type notifierRequest struct {
	Type string `json:"type"`
	location
	From string   `json:"from,omitempty"`
	To   []string `json:"to,omitempty"`
}

type notifier struct {
	Name string `json:"name,omitempty"`
	notifierRequest
	// Remembered says that it is of a command line.
	Remembered bool `json:"remembered,omitempty"`
}

// rememberNotifier takes only an ntfy with no login, since any other URL is a secret that was not given to be stored.
func rememberNotifier(n notify.Notifier) (_ notifier, ok bool) {
	u, err := url.Parse(n.URL)
	remembered := notifier{notifierRequest: notifierRequest{Type: n.Type, location: location{URL: n.URL}},
		Remembered: true}
	return remembered, err == nil && n.Type == notify.Ntfy && u.User == nil && u.RawQuery == ""
}

func (n notifier) running() notify.Notifier {
	running := notify.Notifier{Type: n.Type, Name: n.Name, URL: n.URL, From: n.From, To: n.To, Trouble: true}
	if u, err := url.Parse(n.URL); err == nil && n.Username != "" {
		u.User = url.UserPassword(n.Username, n.Password)
		running.URL = u.String()
	} else {
		running.Token = n.Password
	}
	return running
}

// over returns the notifier that results from the request, given the one that was there.
func (r notifierRequest) over(n notifier) (_ notifier, err error) {
	schemes := notifierSchemes[r.Type]
	if schemes == nil || r.Type != cmp.Or(n.Type, r.Type) {
		return n, errors.New("a notifier's type must be ntfy, email or webhook, and cannot change")
	}
	if r.location, err = r.after(n.location, schemes...); err != nil {
		return n, err
	}
	// Whoever knows a topic can read it, so to remove a notifier and add it again gives a new one.
	if u, _ := url.Parse(r.URL); r.Type == notify.Ntfy && r.URL != n.URL && strings.Trim(u.Path, "/") == "" {
		r.URL = u.JoinPath(rand.Text()).String()
	}
	n.notifierRequest, n.Remembered = r, false
	return n, n.running().Validate()
}

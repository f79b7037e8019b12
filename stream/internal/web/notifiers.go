package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"rsc.io/qr"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/notify"
)

// Notifiers are those that a process runs.
type Notifiers interface {
	// List gives each a name of its own, and each ntfy its topic.
	List() []notify.Notifier
	// Test makes one attempt to send through one.
	Test(context.Context, notify.Notifier) error
}

// A notifierHealth counts from the start of the process.
type notifierHealth struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Sent    int64  `json:"sent"`
	GivenUp int64  `json:"given_up"`
	// Failure is why its latest attempt failed, if it did.
	Failure      string    `json:"failure,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

func (s *Server) notifiers() []notifierHealth {
	all, counts, faults := []notifierHealth{}, s.backend.Reporter.Notifications(), s.backend.Reporter.Present()
	for _, n := range s.backend.Notifiers.List() {
		name := n.String()
		health := notifierHealth{
			Name: name, Type: n.Type, Sent: counts[[2]string{name, "sent"}], GivenUp: counts[[2]string{name, "given_up"}],
		}
		if i := slices.IndexFunc(faults, func(f fault.Fault) bool { return f.Notifier == name }); i >= 0 {
			health.Failure, health.FailingSince = faults[i].Cause, faults[i].Since
		}
		all = append(all, health)
	}
	return all
}

func (s *Server) findNotifier(r *http.Request) (notify.Notifier, error) {
	for _, n := range s.backend.Notifiers.List() {
		if n.String() == r.PathValue("name") {
			return n, nil
		}
	}
	return notify.Notifier{}, fmt.Errorf("notifier %q: %w", r.PathValue("name"), steer.ErrNotFound)
}

func (s *Server) testNotifier(w http.ResponseWriter, r *http.Request) error {
	n, err := s.findNotifier(r)
	if err != nil {
		return err
	}
	if err := s.backend.Notifiers.Test(r.Context(), n); err != nil {
		fail(w, http.StatusBadGateway, "the test was not sent: "+err.Error())
		return nil
	}
	return writeJSON(w, struct{}{})
}

// A subscription is a URL that subscribes a phone to a topic, with its QR code as a PNG.
type subscription struct {
	URL  string `json:"url"`
	Code []byte `json:"code"`
}

// showTopic leaves out the notifier's login. Only Android's app has links of its own.
func (s *Server) showTopic(w http.ResponseWriter, r *http.Request) error {
	n, err := s.findNotifier(r)
	if err != nil {
		return err
	} else if n.Type != notify.Ntfy {
		return fmt.Errorf("a topic of %s: %w", n, steer.ErrNotFound)
	}
	u, _ := url.Parse(n.URL) // it is valid
	browser := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	app := url.URL{Scheme: "ntfy", Host: u.Host, Path: u.Path}
	if u.Scheme == "http" {
		app.RawQuery = "secure=false"
	}
	ways := map[string]subscription{}
	for way, link := range map[string]string{"browser": browser.String(), "app": app.String()} {
		code, err := qr.Encode(link, qr.M)
		if err != nil {
			return err
		}
		ways[way] = subscription{link, code.PNG()}
	}
	return writeJSON(w, ways)
}

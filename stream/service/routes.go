package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"image/jpeg"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/internal/dispatch"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/notify"
)

// A route is one notifier as it runs. An email has one for each recipient, so that one who is
// refused holds up no other.
type route struct {
	notify.Notifier
	key string
}

// routesOf gives each a name of its own.
func routesOf(notifiers []notify.Notifier, withTopic func(notify.Notifier) notify.Notifier) (routes []route) {
	for _, n := range notifiers {
		if n.Type != notify.Email || len(n.To) == 1 {
			routes = append(routes, route{withTopic(n), n.Key()})
			continue
		}
		for _, to := range n.To {
			r := route{n, fmt.Sprintf("%s-%08x", n.Key(), crc32.ChecksumIEEE([]byte(to)))}
			r.To, r.Name = []string{to}, cmp.Or(n.Name, n.Type)+" to "+to
			routes = append(routes, r)
		}
	}
	named := map[string]int{}
	for i, r := range routes {
		named[r.String()]++
		if named[r.String()] > 1 {
			routes[i].Name = fmt.Sprintf("%s (%d)", r, named[r.String()])
		}
	}
	return routes
}

// withTopic gives an ntfy server with no topic one that cannot be guessed, since whoever knows
// a topic can read it. Only the first start puts it in the log.
func withTopic(n notify.Notifier, all []notify.Notifier, kept *secrets.Keeper, log *slog.Logger) notify.Notifier {
	u, err := url.Parse(n.URL)
	if n.Type != notify.Ntfy || err != nil || strings.Trim(u.Path, "/") != "" {
		return n
	}
	secret := strings.TrimSpace("ntfy topic on " + u.Host + " " + n.Name)
	// One that has come from the command line to a file, and been named there, keeps its topic.
	if !slices.ContainsFunc(all, func(other notify.Notifier) bool { return other.URL == n.URL && other.Name != n.Name }) {
		kept.Inherit(secret, "ntfy topic on "+u.Host)
	}
	isNew := !kept.Has(secret)
	u.Path = "/" + kept.Get(secret)
	n.URL = u.String()
	if isNew {
		server := u.Scheme + "://" + u.Host
		log.Warn("to get the alerts, subscribe to this topic in the ntfy app, or open its URL", "url", server+u.Path)
	} else {
		log.Info("alerts go to the same ntfy topic as before", "written_in", kept.Path())
	}
	return n
}

// SendTest makes one attempt to send a test, with a picture, through a notifier. Log may be nil.
func (s Settings) SendTest(ctx context.Context, n notify.Notifier, log *slog.Logger) error {
	if err := n.Validate(); err != nil {
		return err
	}
	log = fault.NewReporter(log).Logger
	kept, err := secrets.Open(s.State, log)
	if err != nil {
		return err
	}
	var picture bytes.Buffer
	if err := jpeg.Encode(&picture, scene.New(1, 0).Paint(3*time.Second), nil); err != nil {
		return err
	}
	withItsTopic := func(n notify.Notifier) notify.Notifier { return withTopic(n, s.Notifiers, kept, log) }
	for _, r := range routesOf([]notify.Notifier{n}, withItsTopic) {
		err = errors.Join(err, dispatch.SendTest(ctx, r.Notifier, picture.Bytes()))
	}
	return err
}

package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/secrets"
)

var errNoToken = errors.New("beyond loopback, needs a token: set $ODDCAM_TOKEN, or token in the config file")

// CheckHosts refuses a name beyond loopback if there is no token, since a proxy would
// bring anyone to the page by it.
func CheckHosts(hosts []string, token string) error {
	for _, host := range hosts {
		if token == "" && !connect.IsLoopback(host) {
			return fmt.Errorf("serving the page as %s, %w", host, errNoToken)
		}
	}
	return nil
}

// A guard keeps out other sites' pages in the user's own browser.
type guard struct {
	// unguarded says that there is no token.
	loopback, unguarded bool
	hosts               []string
	links               secrets.Signer
	// embedders is the policy's list of those that may frame the page.
	embedders string
}

func newGuard(o Options, loopback bool) guard {
	g := guard{loopback: loopback, hosts: append([]string{"localhost"}, o.Hosts...), links: secrets.Signer{Key: o.LinkKey}}
	g.unguarded = o.Token == ""
	g.embedders = strings.Join(o.Embedders, " ")
	if name, err := os.Hostname(); err == nil && !loopback {
		g.hosts = append(g.hosts, name, name+".local")
	}
	return g
}

// knows reports whether a Host header is ours. Any other name may be a stranger's
// that has been pointed at this address.
func (g guard) knows(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil && (ip.IsLoopback() || !g.loopback) {
		return true
	}
	return slices.ContainsFunc(g.hosts, func(known string) bool { return strings.EqualFold(known, name) })
}

// isForwarded finds a proxy that has put our own address in the Host header.
func isForwarded(r *http.Request) bool {
	return r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-For")+r.Header.Get("X-Real-Ip") != ""
}

func sameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}

func (g guard) refuseForeign(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action "+
			"'self'; frame-ancestors "+cmp.Or(g.embedders, "'none'"))
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		switch {
		case !g.knows(r.Host):
			fail(w, http.StatusForbidden, "this host name is not known: add it with --allow-host")
		case g.unguarded && isForwarded(r):
			fail(w, http.StatusForbidden, "coming through a proxy, from "+errNoToken.Error())
		case !sameOrigin(r) && !strings.HasPrefix(r.URL.Path, "/e/"): // a link goes by its pass, not by a cookie
			fail(w, http.StatusForbidden, "requests from other sites are refused")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

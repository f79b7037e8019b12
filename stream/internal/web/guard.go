package web

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/links"
)

const (
	cookieName = "oddcam"
	cookieLife = 30 * 24 * time.Hour
)

// A guard keeps out strangers, and other sites' pages in the user's own browser.
type guard struct {
	loopback bool
	hosts    []string
	// session is made from the token, which a browser therefore need not keep.
	session string
	links   links.Signer
	// embedders is the policy's list of those that may frame the page.
	embedders string
}

func newGuard(o Options, loopback bool) guard {
	g := guard{loopback: loopback, hosts: append([]string{"localhost"}, o.Hosts...), links: links.Signer{Token: o.Token}}
	g.embedders = strings.Join(o.Embedders, " ")
	if name, err := os.Hostname(); err == nil && !loopback {
		g.hosts = append(g.hosts, name, name+".local")
	}
	if o.Token != "" {
		g.session = sessionFor(o.Token)
	}
	return g
}

func sessionFor(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("oddcam session"))
	return hex.EncodeToString(mac.Sum(nil))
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

func sameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}

func (g guard) refuseForeign(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'self'; frame-ancestors "+cmp.Or(g.embedders, "'none'"))
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		switch {
		case !g.knows(r.Host):
			fail(w, http.StatusForbidden, "this host name is not known: add it with --allow-host")
		case !sameOrigin(r):
			fail(w, http.StatusForbidden, "requests from other sites are refused")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// admits reports whether a request has the token, or the cookie given for it.
func (g guard) admits(r *http.Request) bool {
	var offered string
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		offered = sessionFor(token)
	} else if cookie, err := r.Cookie(cookieName); err == nil {
		offered = cookie.Value
	}
	return g.session == "" || hmac.Equal([]byte(offered), []byte(g.session))
}

func (g guard) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.admits(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, http.StatusUnauthorized, "the token is missing or wrong")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// signIn trades the token for a cookie, which pictures and clips can carry too.
func (g guard) signIn(w http.ResponseWriter, r *http.Request) error {
	token, err := readJSON[struct{ Token string }](w, r)
	if err != nil {
		return err
	}
	r.Header.Set("Authorization", "Bearer "+token.Token)
	if !g.admits(r) {
		fail(w, http.StatusUnauthorized, "that is not the token")
		return nil
	}
	secure, sameSite := strings.HasPrefix(r.Header.Get("Origin"), "https:"), http.SameSiteStrictMode
	if secure && g.embedders != "" {
		sameSite = http.SameSiteNoneMode // a frame on another site must carry it, and the Origin check still holds
	}
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: g.session, Path: "/", MaxAge: int(cookieLife.Seconds()),
		HttpOnly: true, SameSite: sameSite, Secure: secure,
	})
	return writeJSON(w, struct{}{})
}

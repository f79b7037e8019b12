package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const sessionLife = 30 * 24 * time.Hour

// sessions trade the token for cookies, which pictures and clips can carry too. With no
// token, everyone is let in.
type sessions struct {
	token string
	// framed says that other sites may show the page in a frame.
	framed bool
	open   *sessionStore
}

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// cookieName differs with the port, since a browser sends a host's cookies to all of its ports.
func cookieName(r *http.Request) string { return "oddcam-" + sign("", strings.ToLower(r.Host))[:8] }

// sessionOf returns the name that a request's session is stored under. Nobody can make a cookie
// from that, and a new token ends every session.
func (s sessions) sessionOf(r *http.Request) (name string, ok bool) {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return "", false
	}
	return s.nameOf(cookie.Value), true
}

func (s sessions) nameOf(cookie string) string { return sign(s.token, "session "+cookie) }

func (s sessions) isToken(offered string) bool {
	return s.token == "" || hmac.Equal([]byte(sign(strings.TrimSpace(offered), "")),
		[]byte(sign(strings.TrimSpace(s.token), "")))
}

// check reports whether a request has the token, or the cookie of a session that is open.
func (s sessions) check(r *http.Request) (bool, error) {
	if token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); isBearer || s.token == "" {
		return s.isToken(token), nil
	}
	session, ok := s.sessionOf(r)
	if !ok {
		return false, nil
	}
	return s.open.has(r.Context(), session)
}

// admits is for an answer that only says less to a stranger.
func (s sessions) admits(r *http.Request) bool {
	isAdmitted, _ := s.check(r)
	return isAdmitted
}

func (s sessions) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch isAdmitted, err := s.check(r); {
		case err != nil:
			fail(w, http.StatusServiceUnavailable, "the sign-in cannot be looked up for now, since NATS does not answer")
		case !isAdmitted:
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, http.StatusUnauthorized, "the token is missing or wrong")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s sessions) signIn(w http.ResponseWriter, r *http.Request) error {
	offered, err := readJSON[struct{ Token string }](w, r)
	if err != nil {
		return err
	}
	if !s.isToken(offered.Token) {
		fail(w, http.StatusUnauthorized, "that is not the token")
		return nil
	}
	cookie := rand.Text()
	s.open.add(r.Context(), s.nameOf(cookie))
	return s.setCookie(w, r, cookie, int(sessionLife.Seconds()))
}

func (s sessions) signOut(w http.ResponseWriter, r *http.Request) error {
	if session, ok := s.sessionOf(r); ok {
		if err := s.open.remove(r.Context(), session); err != nil {
			return fmt.Errorf("the session could not be ended, so try again: %w", err)
		}
	}
	return s.setCookie(w, r, "", -1)
}

func (s sessions) setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) error {
	secure, sameSite := strings.HasPrefix(r.Header.Get("Origin"), "https:"), http.SameSiteStrictMode
	if secure && s.framed {
		sameSite = http.SameSiteNoneMode // a frame on another site must carry it, and the Origin check still holds
	}
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: sameSite, Secure: secure,
	})
	return writeJSON(w, struct{}{})
}

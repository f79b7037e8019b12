package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/links"
)

const sessionLife = 30 * 24 * time.Hour

// sessions trade the token for cookies, which pictures and clips can carry too. With no
// token, everyone is let in.
type sessions struct {
	token string
	// framed says that other sites may show the page in a frame.
	framed bool
}

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// cookieName differs with the port, since a browser sends a host's cookies to all of its ports.
func cookieName(r *http.Request) string { return "oddcam-" + sign("", strings.ToLower(r.Host))[:8] }

// signer has a key of its own, so that no link's pass is a cookie.
func (s sessions) signer() links.Signer { return links.Signer{Token: sign(s.token, "session")} }

func (s sessions) isToken(offered string) bool {
	return s.token == "" || hmac.Equal([]byte(sign(offered, "")), []byte(sign(s.token, "")))
}

// admits reports whether a request has the token, or a cookie that was given for it.
func (s sessions) admits(r *http.Request) bool {
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	cookie, err := r.Cookie(cookieName(r))
	if isBearer || err != nil || s.token == "" {
		return s.token == "" || (isBearer && s.isToken(token))
	}
	return s.signer().Admits("", cookie.Value)
}

func (s sessions) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.admits(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, http.StatusUnauthorized, "the token is missing or wrong")
			return
		}
		next.ServeHTTP(w, r)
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
	return s.setCookie(w, r, s.signer().Pass("", sessionLife), int(sessionLife.Seconds()))
}

func (s sessions) signOut(w http.ResponseWriter, r *http.Request) error {
	return s.setCookie(w, r, "", -1)
}

func (s sessions) setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) error {
	secure, sameSite := strings.HasPrefix(r.Header.Get("Origin"), "https:"), http.SameSiteStrictMode
	if secure && s.framed {
		sameSite = http.SameSiteNoneMode // a frame on another site must carry it, and the Origin check still holds
	}
	http.SetCookie(w, &http.Cookie{Name: cookieName(r), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: sameSite, Secure: secure})
	return writeJSON(w, struct{}{})
}

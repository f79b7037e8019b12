package secrets

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// linkLife is how long a link works.
const linkLife = 7 * 24 * time.Hour

// A Signer makes links that are good on any page with the same key.
type Signer struct {
	// Base is the page's URL, as a phone reaches it. With none, there are no links.
	Base string
	// Key is secret. With none, no link is made or admitted.
	Key string
}

// To returns a link to an event, or "".
func (s Signer) To(event string) string {
	if s.Base == "" || s.Key == "" {
		return ""
	}
	return fmt.Sprintf("%s/e/%s/%s/", strings.TrimSuffix(s.Base, "/"), url.PathEscape(event), s.Pass(event))
}

// Pass returns the part of a link that [Signer.Admits] checks, which says when it expires.
func (s Signer) Pass(event string) string {
	expires := strconv.FormatInt(time.Now().Add(linkLife).Unix(), 10)
	return expires + "." + s.sign(event, expires)
}

// Admits reports whether the pass from a link is for an event, and has not expired.
func (s Signer) Admits(event, pass string) bool {
	expires, signature, _ := strings.Cut(pass, ".")
	seconds, err := strconv.ParseInt(expires, 10, 64)
	return s.Key != "" && err == nil && time.Now().Unix() < seconds &&
		hmac.Equal([]byte(signature), []byte(s.sign(event, expires)))
}

func (s Signer) sign(event, expires string) string {
	mac := hmac.New(sha256.New, []byte(s.Key))
	fmt.Fprintf(mac, "oddcam link %s %s", expires, event)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// Derive returns a secret that is the same for the same key and name.
func (s Signer) Derive(name string) string { return s.sign(name, "never") }

package service

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/notify"
)

func TestWithNoTokenALinkCannotBeForgedNorAProxyServed(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.Notifiers = []notify.Notifier{{Type: notify.Webhook, URL: "https://phone.invalid"}}
		s.gate.Settings.Armed = true
		s.start()
		pass(5 * time.Second)
		link := s.deliveries()[0].Header.Get("Oddcam-Link")
		s.stop()
		s.start()
		require.Equal(t, http.StatusOK, s.call("GET", link, "").code, "a link outlasts a restart")

		parts := regexp.MustCompile(`/e/(.+)/(\d+)\.(.+)/`).FindStringSubmatch(link)
		unkeyed := hmac.New(sha256.New, nil)
		fmt.Fprintf(unkeyed, "oddcam link %s %s", parts[2], parts[1])
		forged := strings.Replace(link, parts[3], base64.RawURLEncoding.EncodeToString(unkeyed.Sum(nil)[:18]), 1)
		require.Equal(t, http.StatusForbidden, s.call("GET", forged, "").code)
		require.Equal(t, http.StatusForbidden, s.call("GET", "/api/cameras", "", "X-Forwarded-For", "192.0.2.1").code)
	})
}

// signIn returns the header of a new session.
func (s *site) signIn() []string {
	cookie := s.call("POST", "/api/session", fmt.Sprintf(`{"token": %q}`, s.settings.Token)).cookies[0]
	return []string{"Cookie", cookie.Name + "=" + cookie.Value}
}

func TestSigningOutEndsThatSessionForGood(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.Token = "s3cret"
		s.start()
		left, stayed := s.signIn(), s.signIn()
		s.call("DELETE", "/api/session", "", left...)
		for range 2 {
			require.Equal(t, http.StatusUnauthorized, s.call("GET", "/api/cameras", "", left...).code)
			require.Equal(t, http.StatusOK, s.call("GET", "/api/cameras", "", stayed...).code)
			s.kill()
			s.start()
		}
	})
}

func TestAnNtfyServerGetsATopicThatIsKept(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.Notifiers = []notify.Notifier{{Type: notify.Ntfy, URL: "https://phone.invalid"}}
		s.gate.Settings.Armed = true
		s.start()
		pass(5 * time.Second)
		topic := regexp.MustCompile(`subscribe to this topic.*https://phone.invalid(/\w{20,})`).FindStringSubmatch(s.log.String())[1]
		s.stop()
		before := len(s.deliveries())
		s.start()
		pass(5 * time.Second)
		require.Greater(t, len(s.deliveries()), max(before, 1))
		for _, push := range s.deliveries() {
			require.Equal(t, topic, push.URL.Path)
		}
		require.NotContains(t, s.log.String(), topic)
	})
}

package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/fault"
)

func TestACookieIsForOnePortAndExpiresWhateverTheBrowserKeeps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, response := sessions{token: "s3cret"}, httptest.NewRecorder()
		require.NoError(t, s.signIn(response, httptest.NewRequest(http.MethodPost, "http://host:1/", strings.NewReader(`{"token": "s3cret"}`))))
		cookie, err := http.ParseSetCookie(response.Header().Get("Set-Cookie"))
		require.NoError(t, err)
		admits := func(url, value string) bool {
			request := httptest.NewRequest(http.MethodGet, url, nil)
			request.AddCookie(&http.Cookie{Name: cookie.Name, Value: value})
			return s.admits(request)
		}
		require.True(t, admits("http://host:1/", cookie.Value))
		require.False(t, admits("http://host:2/", cookie.Value))
		require.False(t, admits("http://host:1/", "9"+cookie.Value))
		time.Sleep(sessionLife)
		require.False(t, admits("http://host:1/", cookie.Value))
	})
}

func TestOnlyTheOriginsThatAreNamedMayFrameThePage(t *testing.T) {
	for policy, embedders := range map[string][]string{
		"frame-ancestors 'none'":                              nil,
		"frame-ancestors https://a.example https://b.example": {"https://a.example", "https://b.example"},
	} {
		s, err := Listen(Options{Address: "127.0.0.1:0", Token: "s3cret", Embedders: embedders})
		require.NoError(t, err)
		s.Serve(Backend{Reporter: fault.NewReporter(nil)})
		request := httptest.NewRequest(http.MethodPost, s.URL()+"/api/session", strings.NewReader(`{"token": "s3cret"}`))
		request.Header.Set("Origin", "https://"+request.Host)
		response := httptest.NewRecorder()
		s.http.Handler.ServeHTTP(response, request)
		s.Close()

		require.Regexp(t, policy+"$", response.Header().Get("Content-Security-Policy"))
		cookie, err := http.ParseSetCookie(response.Header().Get("Set-Cookie"))
		require.NoError(t, err)
		require.Equal(t, embedders != nil, cookie.SameSite == http.SameSiteNoneMode, "only a frame needs the cookie sent from another site")
	}
}

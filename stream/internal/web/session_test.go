package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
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

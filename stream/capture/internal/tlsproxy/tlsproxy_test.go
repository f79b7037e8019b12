package tlsproxy

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyATrustedServerIsPassedOn(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.URL.RequestURI())
	}))
	defer server.Close()
	roots := x509.NewCertPool()
	get := func() (status int, body string, failure error) {
		var proxy Proxy
		defer proxy.Close()
		location, err := proxy.Start(server.URL+"/live.m3u8?channel=2", &tls.Config{RootCAs: roots})
		require.NoError(t, err)
		response, err := http.Get(location)
		require.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(text), proxy.Failure()
	}

	status, body, failure := get()
	require.Equal(t, http.StatusBadGateway, status)
	require.Empty(t, body)
	require.ErrorAs(t, failure, new(x509.UnknownAuthorityError))

	roots.AddCert(server.Certificate())
	status, body, failure = get()
	require.Equal(t, http.StatusOK, status)
	require.Equal(t, "/live.m3u8?channel=2", body)
	require.NoError(t, failure)
}

func TestARedirectAndAPlaylistsLinksAreCheckedToo(t *testing.T) {
	segments := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "video")
	}))
	defer segments.Close()
	playlist := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "#EXTM3U\n"+segments.URL+"/1.ts")
	}))
	defer playlist.Close()
	front := httptest.NewTLSServer(http.RedirectHandler(playlist.URL+"/live.m3u8", http.StatusFound))
	defer front.Close()
	roots := x509.NewCertPool()
	roots.AddCert(front.Certificate()) // which all three have
	var proxy Proxy
	defer proxy.Close()
	location, err := proxy.Start(front.URL, &tls.Config{RootCAs: roots})
	require.NoError(t, err)

	// This client trusts none of them, so it can get there only through the proxy.
	get := func(url string) string {
		response, err := http.Get(url)
		require.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(text)
	}
	require.Equal(t, "video", get(strings.TrimPrefix(get(location), "#EXTM3U\n")))
}

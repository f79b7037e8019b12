package tlsproxy

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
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

package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
)

// serve starts a page on a NATS server.
func serve(t *testing.T, server *natstest.Server, o Options) *Server {
	reporter := fault.NewReporter(nil)
	b := natstest.Must(outbox.OpenDirect(outbox.Options{Remote: server.Remote(""), Reporter: reporter}))
	t.Cleanup(b.Close)
	o.Address = "127.0.0.1:0"
	s := natstest.Must(Listen(o))
	t.Cleanup(s.Close)
	s.Serve(Backend{Broker: b, Reporter: reporter})
	return s
}

func signIn(t *testing.T, s *Server) *http.Cookie {
	response := httptest.NewRecorder()
	require.NoError(t, s.sessions.signIn(response,
		httptest.NewRequest(http.MethodPost, "http://host:1/", strings.NewReader(`{"token": "s3cret"}`))))
	return natstest.Must(http.ParseSetCookie(response.Header().Get("Set-Cookie")))
}

func requestWith(url string, cookie *http.Cookie) *http.Request {
	request := httptest.NewRequest(http.MethodGet, url, nil)
	request.AddCookie(cookie)
	return request
}

func TestASessionHoldsOnEveryWorkerUntilItIsEnded(t *testing.T) {
	server := natstest.Start(t, "jetstream: true")
	a, b := serve(t, server, Options{Token: "s3cret"}), serve(t, server, Options{Token: "s3cret"})
	cookie, other := signIn(t, a), signIn(t, a)
	request := requestWith("http://host:1/", cookie)
	require.True(t, b.sessions.admits(request))
	require.False(t, b.sessions.admits(requestWith("http://host:2/", cookie)))
	require.False(t, b.sessions.admits(requestWith("http://host:1/",
		&http.Cookie{Name: cookie.Name, Value: "9" + cookie.Value})))
	require.False(t, serve(t, server, Options{Token: "another"}).sessions.admits(request))

	require.NoError(t, b.sessions.signOut(httptest.NewRecorder(), request))
	require.False(t, a.sessions.admits(request))
	require.True(t, a.sessions.admits(requestWith("http://host:1/", other)))
}

func TestThePageCanBeUsedWhileNATSIsAwayAndSessionsStillExpire(t *testing.T) {
	server := natstest.Start(t, "jetstream: true")
	s := serve(t, server, Options{Token: "s3cret"})
	before := requestWith("http://host:1/", signIn(t, s))
	server.Stop()
	during := requestWith("http://host:1/", signIn(t, s))
	require.True(t, s.sessions.admits(before))
	require.True(t, s.sessions.admits(during))
	require.ErrorContains(t, s.sessions.signOut(httptest.NewRecorder(), before), "could not be ended")

	for name, session := range s.sessions.open.known {
		session.began = session.began.Add(-sessionLife)
		s.sessions.open.known[name] = session
	}
	require.False(t, s.sessions.admits(before))
	require.False(t, s.sessions.admits(during))
}

func TestOnlyTheOriginsThatAreNamedMayFrameThePage(t *testing.T) {
	for policy, embedders := range map[string][]string{
		"frame-ancestors 'none'":                              nil,
		"frame-ancestors https://a.example https://b.example": {"https://a.example", "https://b.example"},
	} {
		s := serve(t, natstest.Start(t, "jetstream: true"), Options{Token: "s3cret", Embedders: embedders})
		request := httptest.NewRequest(http.MethodPost, s.URL()+"/api/session", strings.NewReader(`{"token": "s3cret"}`))
		request.Header.Set("Origin", "https://"+request.Host)
		response := httptest.NewRecorder()
		s.http.Handler.ServeHTTP(response, request)

		require.Regexp(t, policy+"$", response.Header().Get("Content-Security-Policy"))
		cookie, err := http.ParseSetCookie(response.Header().Get("Set-Cookie"))
		require.NoError(t, err)
		require.Equal(t, embedders != nil, cookie.SameSite == http.SameSiteNoneMode,
			"only a frame needs the cookie sent from another site")
	}
}

func TestASessionThatCannotBeLookedUpHasNotEnded(t *testing.T) {
	server := natstest.Start(t, "jetstream: true")
	request := requestWith("http://host:1/", signIn(t, serve(t, server, Options{Token: "s3cret"})))
	restarted := serve(t, server, Options{Token: "s3cret"})
	server.Stop()
	response := httptest.NewRecorder()
	restarted.sessions.require(http.NotFoundHandler()).ServeHTTP(response, request)
	require.Equal(t, http.StatusServiceUnavailable, response.Code)
}

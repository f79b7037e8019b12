// Package tlsproxy lets FFmpeg read an HTTPS server whose certificate Go has checked. FFmpeg
// cannot check a fingerprint, and forgets a CA between a playlist and its segments.
package tlsproxy

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
)

// A Proxy serves one HTTPS server as plain HTTP, on loopback. It adds no login of its own.
type Proxy struct {
	server  http.Server
	failure atomic.Pointer[error]
}

// Start returns the URL to use in place of location.
func (p *Proxy) Start(location string, config *tls.Config) (string, error) {
	u, err := url.Parse(location)
	if err != nil {
		return "", errors.New("not a valid URL") // the parser's error would quote the password
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	origin := &url.URL{Scheme: "https", Host: u.Host}
	p.server.Handler = &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(origin) },
		Transport: &http.Transport{TLSClientConfig: config, DisableCompression: true}, FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			p.failure.Store(&err)
			w.WriteHeader(http.StatusBadGateway)
		},
	}
	go func() { _ = p.server.Serve(listener) }()
	u.Scheme, u.Host = "http", listener.Addr().String()
	return u.String(), nil
}

// Failure returns why the latest request did not reach the server, or nil.
func (p *Proxy) Failure() error {
	if err := p.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Close stops the proxy, if it was started.
func (p *Proxy) Close() { _ = p.server.Close() }

// Package tlsproxy lets FFmpeg read HTTPS servers whose certificates Go has checked. FFmpeg
// cannot check a fingerprint, and forgets a CA between a playlist and its segments.
package tlsproxy

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
)

const (
	// maxHosts bounds those that redirects and playlists may lead to.
	maxHosts    = 16
	maxPlaylist = 8 << 20

	playlistStart = "#EXTM3U"
)

var httpsOrigin = regexp.MustCompile(`https://[\w.:\[\]-]+`)

// A Proxy serves each HTTPS server as plain HTTP, on a loopback port. It adds no login of its own.
type Proxy struct {
	transport *http.Transport
	failure   atomic.Pointer[error]

	mu sync.Mutex
	// servers has one for each host.
	servers map[string]*http.Server
}

// Start returns the URL to use in place of location.
func (p *Proxy) Start(location string, config *tls.Config) (string, error) {
	u, err := url.Parse(location)
	if err != nil {
		return "", errors.New("not a valid URL") // the parser's error would quote the password
	}
	p.transport = &http.Transport{TLSClientConfig: config, DisableCompression: true}
	p.servers = map[string]*http.Server{}
	u.Scheme = "http"
	u.Host, err = p.addressOf(u.Host)
	return u.String(), err
}

// addressOf returns where a host is served, and starts to serve it if need be.
func (p *Proxy) addressOf(host string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if server := p.servers[host]; server != nil {
		return server.Addr, nil
	}
	if len(p.servers) == maxHosts {
		return "", errors.New("the stream is spread over too many hosts")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Addr: listener.Addr().String(), Handler: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "https", Host: host}) },
		Transport: p.transport, FlushInterval: -1, ModifyResponse: p.redirectLinks,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			p.failure.Store(&err)
			w.WriteHeader(http.StatusBadGateway)
		},
	}}
	p.servers[host] = server
	go func() { _ = server.Serve(listener) }()
	return server.Addr, nil
}

// redirectLinks leads a redirect, and the links of a playlist, through the proxy too.
func (p *Proxy) redirectLinks(r *http.Response) error {
	if location := r.Header.Get("Location"); location != "" {
		r.Header.Set("Location", httpsOrigin.ReplaceAllStringFunc(location, p.localOrigin))
	}
	body := bufio.NewReader(r.Body)
	r.Body = readCloser{body, r.Body}
	if start, _ := body.Peek(len(playlistStart)); string(start) != playlistStart {
		return nil
	}
	playlist, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxPlaylist))
	if err != nil {
		return err
	}
	playlist = []byte(httpsOrigin.ReplaceAllStringFunc(string(playlist), p.localOrigin))
	r.Body = readCloser{bytes.NewReader(playlist), r.Body}
	r.StatusCode = http.StatusOK // FFmpeg asks for the range of all of it, whose length has changed
	r.Header.Del("Content-Range")
	r.Header.Set("Content-Length", strconv.Itoa(len(playlist)))
	return nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

func (p *Proxy) localOrigin(origin string) string {
	address, err := p.addressOf(origin[len("https://"):])
	if err != nil {
		p.failure.Store(&err)
		return origin // which FFmpeg is not allowed to open
	}
	return "http://" + address
}

// Failure returns why the latest request did not reach its server, or nil.
func (p *Proxy) Failure() error {
	if err := p.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Close stops the proxy, if it was started.
func (p *Proxy) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, server := range p.servers {
		_ = server.Close()
	}
}

package service

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
)

// health answers GET /healthz with the latest state of each camera.
type health struct {
	server http.Server
	mu     sync.Mutex
	states map[string]string
}

// serveHealth listens only if there is an address.
func serveHealth(ctx context.Context, address string, log *slog.Logger) (*health, error) {
	h := &health{states: map[string]string{}}
	if address == "" {
		return h, nil
	}
	if resolved, err := net.ResolveTCPAddr("tcp", address); err != nil {
		return nil, err
	} else if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("cannot listen on %s: give a loopback address, such as 127.0.0.1:8080", address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", h.answer)
	h.server.Handler, h.server.ReadTimeout = routes, 5*time.Second
	log.Info("listening", "health", "http://"+listener.Addr().String()+"/healthz")
	go func() { _ = h.server.Serve(listener) }()
	return h, nil
}

func (h *health) answer(w http.ResponseWriter, _ *http.Request) {
	h.mu.Lock()
	states := maps.Clone(h.states)
	h.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"cameras": states})
}

func (h *health) note(m alert.Message) {
	if m.Status != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.states[m.Status.Camera] = m.Status.State
	}
}

func (h *health) remove(camera string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.states, camera)
}

func (h *health) close() { _ = h.server.Close() }

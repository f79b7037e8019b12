package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/oddcam/oddcam/stream/internal/control"
)

// health answers anyone, but names the cameras only to those who are let in.
func (s *Server) health(w http.ResponseWriter, r *http.Request) error {
	if !s.guard.admits(r) {
		return writeJSON(w, struct{}{})
	}
	states := map[string]string{}
	for _, status := range s.panel.Cameras(r.Context()) {
		states[status.Camera] = status.State
	}
	return writeJSON(w, map[string]any{"cameras": states})
}

// readiness says whether an anomaly now would reach subscribers. A worker with no
// camera is ready to take one.
func (s *Server) readiness(w http.ResponseWriter, r *http.Request) error {
	switch {
	case !s.archive.Connected():
		fail(w, http.StatusServiceUnavailable, "NATS is not connected")
	case s.worker != nil && !s.worker.Leased():
		fail(w, http.StatusServiceUnavailable, "the worker holds no lease")
	case s.worker == nil && !slices.ContainsFunc(s.panel.Cameras(r.Context()), control.Status.Flowing):
		fail(w, http.StatusServiceUnavailable, "no camera is sending frames")
	default:
		return writeJSON(w, map[string]bool{"ready": true})
	}
	return nil
}

func (s *Server) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		unchecked(s.collect),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func (s *Server) collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("oddcam_"+name, help, nil, labels), kind, value)
	}
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	emit(gauge, "unsent_alerts", "Messages that wait for NATS.", float64(s.archive.Unsent()), nil)
	emit(counter, "page_pictures_total", "Pictures encoded for the page.", float64(s.panel.PicturesEncoded()), nil)
	if s.worker != nil {
		roster := s.worker.Roster()
		emit(gauge, "fleet_workers", "Workers that hold a lease.", float64(len(roster.Workers)), nil)
		emit(gauge, "fleet_unclaimed_cameras", "Cameras that no worker has.", float64(roster.Unclaimed()), nil)
	}
	for _, status := range s.panel.Cameras(context.Background()) {
		console, err := s.panel.Console(status.Camera)
		if err != nil {
			continue // it has just been removed
		}
		r, camera := console.Read(), prometheus.Labels{"camera": status.Camera}
		emit(counter, "frames_total", "Frames taken from the decoder: about ten a second.", float64(r.Frames), camera)
		emit(counter, "dropped_frames_total", "Frames dropped because detection fell behind.", float64(r.Dropped), camera)
		emit(counter, "refits_total", "Refits that have taken effect.", float64(r.Refits), camera)
		emit(counter, "events_total", "Anomalies started.", float64(r.Events), camera)
		emit(counter, "muted_repeats_total", "Repeats of something anchored, which raised no event.", float64(r.Muted), camera)
		emit(gauge, "lag_seconds", "Time from the latest frame's decoding to its verdict.", r.Lag.Seconds(), camera)
		emit(gauge, "score", "The latest frame's score. The threshold is 1.", float64(r.Score), camera)
		emit(gauge, "camera_state", "1 for the state that a camera is in.", 1, prometheus.Labels{"camera": status.Camera, "state": status.State})
		for stage, spent := range r.Spent {
			emit(counter, "stage_seconds_total", "Time spent on frames.", spent.Seconds(), prometheus.Labels{"camera": status.Camera, "stage": stage})
		}
	}
}

// An unchecked collector describes nothing beforehand, since cameras come and go.
type unchecked func(chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc)       {}
func (u unchecked) Collect(out chan<- prometheus.Metric) { u(out) }

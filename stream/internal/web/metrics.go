package web

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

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
	emit(gauge, "unsent_alerts", "Messages that wait for NATS.", float64(s.backend.Broker.Unsent()), nil)
	emit(counter, "page_pictures_total", "Pictures encoded for the page.", float64(s.backend.Local.PicturesEncoded()), nil)
	emit(gauge, "faults", "Faults that are present. /readyz lists them.", float64(len(s.faults())), nil)
	for what, n := range s.backend.Reporter.Dropped() {
		emit(counter, "dropped_total", "Things that were dropped, beside frames.", float64(n),
			prometheus.Labels{"what": what})
	}
	for key, n := range s.backend.Reporter.Notifications() {
		emit(counter, "notifications_total", "Notifications, and failed attempts at them.", float64(n),
			prometheus.Labels{"notifier": key[0], "outcome": key[1]})
	}
	if s.backend.Worker != nil {
		roster := s.backend.Worker.Roster()
		emit(gauge, "fleet_workers", "Workers that hold a lease.", float64(len(roster.Workers)), nil)
		emit(gauge, "fleet_unclaimed_cameras", "Cameras that no worker has.", float64(roster.Unclaimed()), nil)
	}
	for _, status := range s.backend.Local.List(context.Background()) {
		r, err := s.backend.Local.Reading(status.Camera)
		if err != nil {
			continue // it has just been removed
		}
		camera := prometheus.Labels{"camera": status.Camera}
		emit(counter, "frames_total", "Frames taken from the decoder: about ten a second.", float64(r.Frames), camera)
		emit(counter, "dropped_frames_total", "Frames dropped because they came faster than they were judged.",
			float64(r.Dropped), camera)
		emit(counter, "refits_total", "Refits that have taken effect.", float64(r.Refits), camera)
		emit(counter, "events_total", "Anomalies started.", float64(r.Events), camera)
		emit(counter, "muted_repeats_total", "Repeats of something anchored, which raised no event.",
			float64(r.Muted), camera)
		emit(gauge, "lag_seconds", "Time from the latest frame's decoding to its verdict.", r.Lag.Seconds(), camera)
		emit(gauge, "score", "The latest frame's score. The threshold is 1.", float64(r.Score), camera)
		emit(gauge, "camera_state", "1 for the state that a camera is in.", 1, prometheus.Labels{
			"camera": status.Camera, "state": status.State,
		})
		for stage, spent := range r.Spent {
			emit(counter, "stage_seconds_total", "Time spent on frames.", spent.Seconds(),
				prometheus.Labels{"camera": status.Camera, "stage": stage})
		}
	}
}

// An unchecked collector describes nothing beforehand, since cameras come and go.
type unchecked func(chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc)       {}
func (u unchecked) Collect(out chan<- prometheus.Metric) { u(out) }

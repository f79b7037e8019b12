package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/export"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/steer"
)

const (
	maxEvents = 1000
	// A timeline has so many steps, and a row for at most so many cameras.
	timelineSteps, timelineCameras = 96, 16
)

func readFilter(query url.Values) (inbox.Filter, error) {
	filter := inbox.Filter{
		Camera: query.Get("camera"), Zone: query.Get("zone"), Label: query.Get("label"), Group: query.Get("group"),
		OnlyNew: query.Get("only_new") == "true", OnlyKept: query.Get("kept") == "true",
		NearMisses: query.Get("near_misses") == "true",
	}
	for name, bound := range map[string]*time.Time{"since": &filter.Since, "until": &filter.Until} {
		if text := query.Get(name); text != "" && bound.UnmarshalText([]byte(text)) != nil {
			return filter, fmt.Errorf("%w: %s must be a time such as 2026-03-02T10:00:00Z", controls.ErrRefused, name)
		}
	}
	return filter, nil
}

func readQuery(query url.Values) (q inbox.Query, err error) {
	q = inbox.Query{
		ByRarity: query.Get("order") == "rarity", Grouped: query.Get("grouped") == "true", After: query.Get("after"),
	}
	q.Limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), "100"))
	if err != nil || q.Limit < 1 || q.Limit > maxEvents {
		return q, fmt.Errorf("%w: limit must be from 1 to %d", controls.ErrRefused, maxEvents)
	}
	if !slices.Contains([]string{"", "time", "rarity"}, query.Get("order")) {
		return q, fmt.Errorf("%w: order must be time or rarity", controls.ErrRefused)
	}
	q.Filter, err = readFilter(query)
	return q, err
}

func (s *Server) listEvents(w http.ResponseWriter, r *http.Request) error {
	query, err := readQuery(r.URL.Query())
	if err != nil {
		return err
	}
	timeline, err := s.backend.Broker.Timeline(r.Context())
	if err != nil {
		return err
	}
	page, err := timeline.Page(query)
	if errors.Is(err, inbox.ErrNoCursor) {
		return fmt.Errorf("%w: %w", steer.ErrNotFound, err)
	}
	return writeJSON(w, page)
}

func (s *Server) findEvent(r *http.Request) (inbox.Event, error) {
	return s.backend.Broker.Find(r.Context(), r.PathValue("event"))
}

// findWhole also leaves out the evidence that has expired.
func (s *Server) findWhole(r *http.Request) (inbox.Event, error) {
	event, err := s.findEvent(r)
	if err == nil {
		event.Evidence, err = s.backend.Broker.Present(r.Context(), event.Evidence)
	}
	return event, err
}

func (s *Server) showEvent(w http.ResponseWriter, r *http.Request) error {
	event, err := s.findWhole(r)
	if err != nil {
		return err
	}
	return writeJSON(w, event)
}

func (s *Server) showEvidence(w http.ResponseWriter, r *http.Request) error {
	event, err := s.findEvent(r)
	if err != nil {
		return err
	}
	e := event.Evidence
	names := map[string]string{"snapshot": e.Snapshot, "crop": e.Crop, "usual": e.Usual, "still": e.Still, "clip": e.Clip}
	name := names[r.PathValue("evidence")]
	data, err := s.backend.Broker.Fetch(r.Context(), e.Bucket, name)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", alert.MediaType(name))
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", strconv.Quote(name))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	return nil
}

// A timelineRow is one camera's events, and the times in which it was not watching.
type timelineRow struct {
	Camera string      `json:"camera"`
	Bars   []inbox.Bar `json:"bars"`
	Gaps   []inbox.Gap `json:"gaps"`
}

func (s *Server) showTimeline(w http.ResponseWriter, r *http.Request) error {
	filter, err := readFilter(r.URL.Query())
	if err != nil {
		return err
	}
	now := time.Now()
	filter.Until = cmp.Or(filter.Until, now)
	filter.Since = cmp.Or(filter.Since, filter.Until.Add(-24*time.Hour))
	if !filter.Since.Before(filter.Until) {
		return fmt.Errorf("%w: the time ends before it starts", controls.ErrRefused)
	}
	timeline, err := s.backend.Broker.Timeline(r.Context())
	if err != nil {
		return err
	}
	cameras := timeline.Cameras()
	if filter.Camera != "" {
		cameras = []string{filter.Camera}
	}
	rows, past := []timelineRow{}, slices.MinFunc([]time.Time{filter.Until, now}, time.Time.Compare)
	for _, id := range cameras[:min(len(cameras), timelineCameras)] {
		filter.Camera = id
		gaps := append(timeline.Unrecorded(id, filter.Since, past), timeline.Gaps(id, filter.Since, past)...)
		rows = append(rows, timelineRow{id, timeline.Bars(filter, timelineSteps), gaps})
	}
	return writeJSON(w, map[string]any{
		"since": filter.Since, "until": filter.Until, "steps": timelineSteps, "rows": rows,
		"more_cameras": len(cameras) - len(rows),
	})
}

func (s *Server) exportEvent(w http.ResponseWriter, r *http.Request) error {
	e, attached, err := s.backend.Broker.Export(r.Context(), r.PathValue("event"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition",
		mime.FormatMediaType("attachment", map[string]string{"filename": e.FileName() + ".zip"}))
	return export.Write(w, export.Event{
		Anomaly: e.Anomaly, EndedAt: e.EndedAt, NearMiss: e.NearMiss, Attached: attached,
		Provenance: "The times are by the clock of the machine that ran oddcam.",
	})
}

package web

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// An exported file is one of a ZIP's.
type exported struct {
	name string
	data []byte
}

// exportEvent answers with a ZIP that someone without oddcam can open and check.
func (s *Server) exportEvent(w http.ResponseWriter, r *http.Request) error {
	event, err := s.findEvent(r)
	if err != nil {
		return err
	}
	files, err := describe(event)
	if err != nil {
		return err
	}
	e := event.Evidence
	for _, object := range [][2]string{
		{"clip.mp4", e.Clip}, {"still.jpg", e.Still}, {"marked.jpg", e.Snapshot}, {"close-up.jpg", e.Crop},
		{"before.jpg", e.Usual},
	} {
		data, err := s.backend.Broker.Fetch(r.Context(), e.Bucket, object[1])
		if err == nil {
			files = append(files, exported{object[0], data})
		} else if !errors.Is(err, evidence.ErrNoObject) {
			return err
		}
	}
	var sums []byte
	for _, f := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}

	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition",
		mime.FormatMediaType("attachment", map[string]string{"filename": event.FileName() + ".zip"}))
	archive := zip.NewWriter(w)
	for _, f := range append(files, exported{"SHA256SUMS", sums}) {
		if file, err := archive.CreateHeader(&zip.FileHeader{Name: f.name, Modified: event.Start()}); err == nil {
			_, _ = file.Write(f.data) // a viewer may leave
		}
	}
	_ = archive.Close()
	return nil
}

// describe returns what is known of an event, for people and for programs, in the camera's time.
func describe(e history.Event) ([]exported, error) {
	const layout = "Monday 2 January 2006, 15:04:05 MST (UTC-07:00)"
	e.StartedAt, e.TimeZone = e.Start(), e.ZoneName()
	ended := "not yet, when this was exported"
	if !e.EndedAt.IsZero() {
		e.EndedAt = e.EndedAt.In(e.StartedAt.Location())
		ended = e.EndedAt.Format(layout)
	}
	text := fmt.Appendf(nil, "Camera: %s\nWhat: %s\nZones: %s\nStarted: %s\nEnded: %s\nTime zone: %s\nExported: %s\n\n",
		e.Camera, e.Reason.Text, strings.Join(e.Zones, ", "), e.StartedAt.Format(layout), ended, e.TimeZone,
		time.Now().In(e.StartedAt.Location()).Format(layout))
	text = append(text, "The times are by the clock of the machine that ran oddcam.\n"+
		"Nothing is drawn on still.jpg or close-up.jpg. Files that had expired are left out.\n"+
		"To check the files: sha256sum --check SHA256SUMS\n"...)
	data, err := json.MarshalIndent(e, "", "  ")
	return []exported{{"README.txt", text}, {"event.json", data}}, err
}

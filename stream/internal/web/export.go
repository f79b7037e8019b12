package web

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/inbox"
)

// An exported file is one of a ZIP's.
type exported struct {
	name string
	data []byte
}

// exportEvent answers with a ZIP that someone without oddcam can open and check.
func (s *Server) exportEvent(w http.ResponseWriter, r *http.Request) error {
	event, attached, err := s.backend.Broker.Export(r.Context(), r.PathValue("event"))
	if err != nil {
		return err
	}
	files, err := describe(event)
	if err != nil {
		return err
	}
	files = append(files, slices.DeleteFunc([]exported{
		{"clip.mp4", attached.Clip}, {"still.jpg", attached.Still}, {"marked.jpg", attached.Snapshot},
		{"close-up.jpg", attached.Crop}, {"before.jpg", attached.Usual},
	}, func(f exported) bool { return len(f.data) == 0 })...)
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
func describe(e inbox.Event) ([]exported, error) {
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

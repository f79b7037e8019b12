// Package export writes an event, or a moment of a recording, as a ZIP that someone without oddcam can open and check.
package export

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
)

// An Event is what is handed over. It is written as event.json.
type Event struct {
	alert.Anomaly
	// EndedAt is zero while it goes on.
	EndedAt  time.Time `json:"ended_at,omitzero"`
	NearMiss bool      `json:"near_miss,omitempty"`
	// Provenance says in a sentence where its times come from.
	Provenance string            `json:"-"`
	Attached   alert.Attachments `json:"-"`
	More       []File            `json:"-"`
}

// A File is one of a ZIP's.
type File struct {
	Name string
	Data []byte
}

// Write writes an event's files, what is known of it in the camera's time, and their checksums.
func Write(w io.Writer, e Event) error {
	files, err := e.describe()
	if err != nil {
		return err
	}
	a := e.Attached
	files = append(files, slices.DeleteFunc(append([]File{
		{"clip.mp4", a.Clip}, {"still.jpg", a.Still}, {"marked.jpg", a.Snapshot}, {"close-up.jpg", a.Crop},
		{"before.jpg", a.Usual},
	}, e.More...), func(f File) bool { return len(f.Data) == 0 })...)
	var sums []byte
	for _, f := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f.Data), f.Name)
	}
	archive := zip.NewWriter(w)
	for _, f := range append(files, File{"SHA256SUMS", sums}) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: f.Name, Modified: e.Start()})
		if err == nil {
			_, err = file.Write(f.Data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// describe returns a file for people, and one for programs.
func (e Event) describe() ([]File, error) {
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
	text = append(text, e.Provenance+"\n"+
		"Nothing is drawn on still.jpg or close-up.jpg. Files that are gone are left out.\n"+
		"To check the files: sha256sum --check SHA256SUMS\n"...)
	data, err := json.MarshalIndent(e, "", "  ")
	return []File{{"README.txt", text}, {"event.json", data}}, err
}

package alert

import (
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"
)

// An Anomaly is an event as it stands.
type Anomaly struct {
	Camera string `json:"camera"`
	// EventID is shared by the event's messages.
	EventID string `json:"event_id"`
	// Clip names the recording, if the frames come from one.
	Clip       string    `json:"clip,omitempty"`
	FirstFrame int       `json:"first_frame"`
	LastFrame  int       `json:"last_frame"`
	StartedAt  time.Time `json:"started_at"`
	// TimeZone names the camera's, if one is set.
	TimeZone string `json:"time_zone,omitempty"`
	// Score is the highest so far. The threshold is 1.
	Score float32 `json:"score"`
	// Size is the largest share of the picture that one thing of it has covered.
	Size  float32 `json:"size,omitempty"`
	Boxes []Box   `json:"boxes"`
	// Width and Height are those of the picture that the boxes are in.
	Width    int      `json:"width,omitempty"`
	Height   int      `json:"height,omitempty"`
	Reason   Reason   `json:"reason"`
	Zones    []string `json:"zones,omitempty"`
	Evidence Evidence `json:"evidence,omitzero"`
	// Repeat counts the events like it, at the same place, that came before it with gaps
	// of under five minutes.
	Repeat int `json:"repeat,omitempty"`
	// Labels say what the network or Frigate has seen there so far, and RecordingURL leads to Frigate's clip.
	Labels       []string `json:"labels,omitempty"`
	RecordingURL string   `json:"recording_url,omitempty"`
	// Labelled says that it has been named, or may yet be. Otherwise a label's absence means nothing.
	Labelled bool `json:"labelled,omitempty"`
	// SnapshotPending says that a better snapshot is to come with a later message.
	SnapshotPending bool `json:"snapshot_pending,omitempty"`
	// Muted says that the camera was, for events like this, so that notifiers pass over this message.
	Muted bool `json:"muted,omitempty"`
	// WalkTest says that it began in one, so that no mute, cooldown or filter holds it back.
	WalkTest bool `json:"walk_test,omitempty"`
	// Interrupted marks an end that was sent after a crash, not seen.
	Interrupted bool `json:"interrupted,omitempty"`
}

// Evidence names an event's objects in a NATS Object Store bucket. Each could be
// fetched when the message was sent. One that is not there yet has no name.
type Evidence struct {
	Bucket string `json:"bucket"`
	// Snapshot is a JPEG of the best frame so far, and Clip an MP4.
	Snapshot string `json:"snapshot,omitempty"`
	Clip     string `json:"clip,omitempty"`
	// Crop is a JPEG of the part of the snapshot that has the event.
	Crop string `json:"crop,omitempty"`
	// Usual is a JPEG of the place at a calm moment, some minutes before. If the kind
	// [IsLasting], it is from just before the change.
	Usual string `json:"usual,omitempty"`
	// Still is the snapshot with nothing drawn on it. It comes with the end.
	Still string `json:"still,omitempty"`
	// Example is what oddcam needs to learn from a verdict on the event.
	Example string `json:"example,omitempty"`
}

// Attachments are evidence on its way to being stored and named.
type Attachments struct{ Snapshot, Clip, Example, Crop, Usual, Still []byte }

// Size returns their size in bytes.
func (a Attachments) Size() int64 {
	return int64(len(a.Snapshot) + len(a.Clip) + len(a.Example) + len(a.Crop) + len(a.Usual) + len(a.Still))
}

// MediaType returns that of the evidence with a name.
func MediaType(name string) string {
	switch path.Ext(name) {
	case ".jpg":
		return "image/jpeg"
	case ".mp4":
		return "video/mp4"
	}
	return "application/octet-stream"
}

// A Box is a rectangle in the pixels of the source.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// A Reason says what is unusual: Kind for programs, and Text for people. The
// kinds are the causes of package detect.
type Reason struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	// UnseenSeconds is how much of its latest footage, up to 30 days, the camera has
	// watched without seeing as much.
	UnseenSeconds int64 `json:"unseen_seconds,omitempty"`
}

// IsLasting reports whether a kind of reason is an arrival or a removal. Its evidence has a
// picture from before the change in Usual, and one from after it in Snapshot.
func IsLasting(kind string) bool { return kind == "stays_too_long" || kind == "gone" }

// A camera's states are these and those of package detect.
const (
	// Offline is the state of a camera that sends no frames.
	Offline = "offline"
	// Paused is that of one that has been told not to judge them.
	Paused = "paused"
)

// A Status says that a camera's state has changed, or whether it is slow.
type Status struct {
	Camera string `json:"camera"`
	State  string `json:"state"`
	Clip   string `json:"clip,omitempty"`
	Frame  int    `json:"frame,omitempty"`
	Detail string `json:"detail,omitempty"`
	// TimeZone names the camera's, if one is set.
	TimeZone string `json:"time_zone,omitempty"`
	// Slow says that pictures come too far apart to show movement.
	Slow bool `json:"slow,omitempty"`
	// Dark says that it is too dark to see anyone.
	Dark bool `json:"dark,omitempty"`
	// Unsteady says that the pictures keep stopping, each time too briefly for the camera to be offline.
	Unsteady bool `json:"unsteady,omitempty"`
	// Cues names those of the detector's that are watching.
	Cues []string `json:"cues,omitempty"`
	// HistorySeconds is how much footage of its present view the camera has learned from.
	HistorySeconds int64 `json:"history_seconds"`
}

// Blocks lists the flagged blocks of one frame.
type Blocks struct {
	Camera string  `json:"camera"`
	Clip   string  `json:"clip,omitempty"`
	Frame  int     `json:"frame"`
	Score  float32 `json:"score"`
	Blocks []Block `json:"blocks"`
	// Width and Height are those of the picture that the blocks are in.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

// A Block is one flagged block.
type Block struct {
	Box
	Score float32 `json:"score"`
}

// End returns the message that ends the anomaly. Its ID depends on the event
// alone, so that an end which is sent twice is known for a duplicate.
func (a Anomaly) End(now time.Time) Message {
	return Message{ID: a.EventID + "-ended", Type: AnomalyEnded, Time: now, Anomaly: &a}
}

// String returns the message as one line for a person to read.
func (m Message) String() string {
	var clip, zone, text string
	switch {
	case m.Anomaly != nil:
		a := m.Anomaly
		zone = a.TimeZone
		clip, text = a.Clip, fmt.Sprintf("anomaly %s: %s (score %.1f, frames %d–%d)",
			strings.TrimPrefix(string(m.Type), "oddcam.anomaly."), a.Summary(), a.Score, a.FirstFrame, a.LastFrame)
		if len(a.Zones) > 0 {
			text += " in " + strings.Join(a.Zones, ", ")
		}
		if a.Repeat > 0 {
			text += fmt.Sprintf(", repeat %d", a.Repeat)
		}
	case m.Status != nil:
		zone = m.Status.TimeZone
		clip, text = m.Status.Clip, strings.TrimSuffix(m.Status.State+": "+m.Status.Detail, ": ")
	case m.Blocks != nil:
		clip, text = m.Blocks.Clip, fmt.Sprintf("%d blocks flagged in frame %d", len(m.Blocks.Blocks), m.Blocks.Frame)
	}
	line := fmt.Sprintf("%s  %s  %s", clock(m.Time, zone),
		strings.TrimSuffix(m.Camera()+"/"+clip, "/"), text)
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar // a name must not drive the terminal
		}
		return r
	}, line)
}

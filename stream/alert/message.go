// Package alert defines the messages that oddcam publishes: CloudEvents 1.0 in
// structured JSON. configs/message.schema.json describes them too.
package alert

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A Type is the CloudEvents type of a message.
type Type string

// The types of message.
const (
	AnomalyStarted Type = "oddcam.anomaly.started"
	AnomalyUpdated Type = "oddcam.anomaly.updated"
	AnomalyEnded   Type = "oddcam.anomaly.ended"
	CameraStatus   Type = "oddcam.camera.status"
	FlaggedBlocks  Type = "oddcam.blocks"
)

// ContentType is the media type of an encoded message.
const ContentType = "application/cloudevents+json"

// A Message is one CloudEvent. The field that its type calls for is set, among
// Anomaly, Status and Blocks, and is its data.
type Message struct {
	// ID is unique, and the same each time the message is delivered.
	ID   string
	Type Type
	Time time.Time
	// Worker names the sender, if that is one of a fleet.
	Worker string

	Anomaly *Anomaly
	Status  *Status
	Blocks  *Blocks

	// Attached is not part of the CloudEvent.
	Attached Attachments
}

// Camera returns the ID of the camera that the message is about.
func (m Message) Camera() string {
	switch {
	case m.Anomaly != nil:
		return m.Anomaly.Camera
	case m.Status != nil:
		return m.Status.Camera
	case m.Blocks != nil:
		return m.Blocks.Camera
	}
	return ""
}

// Subject returns the NATS subject of the message.
func (m Message) Subject() string {
	topic := strings.TrimPrefix(strings.TrimPrefix(string(m.Type), "oddcam."), "camera.")
	return "oddcam." + m.Camera() + "." + topic
}

// Durable reports whether JetStream keeps the message.
func (m Message) Durable() bool { return m.Type != FlaggedBlocks }

// An Envelope is a CloudEvent, of a message or of anything else that oddcam sends.
type Envelope struct {
	SpecVersion     string    `json:"specversion"`
	ID              string    `json:"id"`
	Source          string    `json:"source"`
	Type            Type      `json:"type"`
	Time            time.Time `json:"time"`
	DataContentType string    `json:"datacontenttype"`
	Worker          string    `json:"worker,omitempty"`
	Data            any       `json:"data"`
}

// NewEnvelope returns one whose data is to be JSON.
func NewEnvelope(id, source string, kind Type, at time.Time, data any) Envelope {
	return Envelope{
		SpecVersion: "1.0", ID: id, Source: source, Type: kind, Time: at.UTC(),
		DataContentType: "application/json", Data: data,
	}
}

// data points at the field that the message's type calls for.
func (m *Message) data() (any, error) {
	switch m.Type {
	case AnomalyStarted, AnomalyUpdated, AnomalyEnded:
		return &m.Anomaly, nil
	case CameraStatus:
		return &m.Status, nil
	case FlaggedBlocks:
		return &m.Blocks, nil
	}
	return nil, fmt.Errorf("unknown message type %q", m.Type)
}

// MarshalJSON encodes the message as a CloudEvent.
func (m Message) MarshalJSON() ([]byte, error) {
	data, err := m.data()
	if err != nil {
		return nil, err
	}
	e := NewEnvelope(m.ID, "/oddcam/"+m.Camera(), m.Type, m.Time, data)
	e.Worker = m.Worker
	return json.Marshal(e)
}

// UnmarshalJSON decodes a CloudEvent of oddcam's.
func (m *Message) UnmarshalJSON(text []byte) error {
	var raw json.RawMessage
	e := Envelope{Data: &raw}
	if err := json.Unmarshal(text, &e); err != nil {
		return err
	}
	*m = Message{ID: e.ID, Type: e.Type, Time: e.Time, Worker: e.Worker}
	data, err := m.data()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(raw, data); err != nil {
		return err
	}
	return CheckCamera(m.Camera())
}

var cameraPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// CheckCamera reports why id cannot name a camera, whose ID is part of subjects
// and file names.
func CheckCamera(id string) error {
	if !cameraPattern.MatchString(id) {
		return fmt.Errorf("camera ID %q must be 1 to 100 letters, digits, _ or -", id)
	}
	return nil
}

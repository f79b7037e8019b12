package history

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

const copyVersion = "1"

func keptPlace(eventID string) string {
	return fmt.Sprintf("kept.%.16x", sha256.Sum256([]byte(eventID)))
}

// readShelf catches up with the notes, and then with the copies, which were written before their notes.
func (h *History) readShelf(ctx context.Context) error {
	err := h.follow(ctx, notesStream.Name, "", func(_ uint64, data []byte) { h.timeline.Note(decodeNote(data)) })
	if err != nil {
		return err
	}
	return h.follow(ctx, "OBJ_"+shelfBucket, connect.Descriptions(shelfBucket)+">", func(_ uint64, data []byte) {
		h.timeline.Shelve(decodeCopy(data))
	})
}

// decodeCopy reads an object's description. It returns no copy for the marker of one that has gone.
func decodeCopy(data []byte) (place string, _ *inbox.Copy) {
	var object jetstream.ObjectInfo
	if json.Unmarshal(data, &object) != nil || object.Deleted || object.Metadata["version"] != copyVersion {
		return object.Name, nil
	}
	c := &inbox.Copy{Place: object.Name, Size: int64(object.Size)}
	c.Stored, _ = time.Parse(time.RFC3339Nano, object.Metadata["stored"])
	if json.Unmarshal([]byte(object.Metadata["event"]), &c.Event) != nil {
		return object.Name, nil
	}
	return object.Name, c
}

func (h *History) openShelf(ctx context.Context) (*connect.Bucket, error) {
	// It has no limit of its own, so that raising the room needs no change to it.
	shelf, err := connect.OpenBucket(ctx, h.js, jetstream.ObjectStoreConfig{
		Bucket: shelfBucket, Description: "oddcam's kept events and near misses", Replicas: connect.Replicated,
	}, 2*h.Retention.bytes()+h.Retention.quarter().bytes())
	if err == nil {
		shelf.Erases = true
	}
	return shelf, err
}

// shelve puts a copy of an event in a place, with some evidence in place of what it names.
func (h *History) shelve(ctx context.Context, place string, e inbox.Event, attached alert.Attachments) error {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	e.Seen, e.CopyUntil, e.Evidence.Bucket = false, time.Time{}, cmp.Or(e.Evidence.Bucket, shelfBucket)
	for _, p := range slices.Backward(parts(&e.Evidence, &attached)) { // a list of events reads only their snapshots
		if len(*p.data) == 0 {
			*p.name = ""
			continue
		}
		*p.name = cmp.Or(*p.name, p.nameIn(&e.Anomaly))
		if err := archive.WriteHeader(&tar.Header{Name: *p.name, Mode: 0o600, Size: int64(len(*p.data))}); err != nil {
			return err
		}
		_, _ = archive.Write(*p.data) // Close tells of a failure
	}
	event, err := json.Marshal(e)
	if err := cmp.Or(err, archive.Close()); err != nil {
		return err
	}
	shelf, err := h.openShelf(ctx)
	if err != nil {
		return err
	}
	about := map[string]string{
		"version": copyVersion, "event": string(event), "stored": time.Now().Format(time.RFC3339Nano),
	}
	if err := shelf.Write(ctx, jetstream.ObjectMeta{Name: place, Metadata: about}, packed.Bytes()); err != nil {
		return err
	}
	return h.readShelf(ctx)
}

// fetchCopied returns one piece of the evidence in a place.
func (h *History) fetchCopied(ctx context.Context, place, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var packed jetstream.ObjectResult
	shelf, err := h.js.ObjectStore(ctx, shelfBucket)
	if err == nil {
		packed, err = shelf.Get(ctx, place)
	}
	if isAbsence(err) {
		return nil, ErrNoObject
	} else if err != nil {
		return nil, err
	}
	defer packed.Close()
	for archive := tar.NewReader(packed); ; {
		switch header, err := archive.Next(); {
		case errors.Is(err, io.EOF): // another copy has taken the place
			return nil, ErrNoObject
		case err != nil:
			return nil, err
		case header.Name == name:
			return io.ReadAll(archive)
		}
	}
}

// empty removes the copies in some places.
func (h *History) empty(ctx context.Context, places []string) error {
	for _, place := range places {
		shelf, err := h.openShelf(ctx)
		if err == nil {
			err = h.tolerate(shelf.Remove(ctx, place, true))
		}
		if err != nil {
			return err
		}
	}
	return h.readShelf(ctx)
}

// HasRoomFor reports whether a near miss would be among its day's, by what has been read so far.
// The time is in the camera's zone.
func (h *History) HasRoomFor(camera string, at time.Time, score float32) bool {
	return h.timeline.PlaceFor(camera, at, score) != ""
}

// AddNearMiss stores one, with its evidence, if it is among its day's.
func (h *History) AddNearMiss(ctx context.Context, m alert.Message) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	err := h.readShelf(ctx)
	if place := h.timeline.PlaceFor(m.Camera(), m.Anomaly.Start(), m.Anomaly.Score); err == nil && place != "" {
		err = h.shelve(ctx, place, inbox.Event{Anomaly: *m.Anomaly, EndedAt: m.Time, NearMiss: true}, m.Attached)
	}
	return err
}

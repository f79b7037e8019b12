package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// Release 0ca5e1c kept each copy's event in this stream, and its evidence in one of these buckets.
const formerShelf, formerKept, formerNear = "ODDCAM-SHELF", EvidenceBucket + "-KEPT", EvidenceBucket + "-NEAR"

// upgrade moves what those have to the shelf, and then removes them. It can be cut short at any point.
func (h *History) upgrade(ctx context.Context, isRetry bool) error {
	h.upgrading.Lock()
	defer h.upgrading.Unlock()
	if h.isUpgraded || (h.hasTried && !isRetry) {
		return nil
	}
	h.hasTried = true
	finding, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	stream, err := h.js.Stream(finding, formerShelf)
	if err != nil {
		h.isUpgraded = errors.Is(err, jetstream.ErrStreamNotFound)
		return nil // an outage has a fault of its own
	}
	if err := h.moveCopies(ctx, stream); err != nil {
		return fmt.Errorf("moving the kept events of an earlier oddcam: %w", err)
	}
	for _, name := range []string{"OBJ_" + formerKept, "OBJ_" + formerNear, formerShelf} {
		if err := h.js.DeleteStream(ctx, name); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
	}
	return nil
}

func (h *History) moveCopies(ctx context.Context, from jetstream.Stream) error {
	events := map[string]*inbox.Event{}
	err := connect.Read(ctx, from, "", 1, func(_ uint64, data []byte) {
		var s struct {
			Version int
			Place   string
			Event   *inbox.Event
		}
		if json.Unmarshal(data, &s) == nil && s.Version == 1 && s.Event != nil {
			events[s.Place] = s.Event
		}
	})
	if err := errors.Join(err, h.readShelf(ctx)); err != nil {
		return err
	}
	for _, c := range h.timeline.Copies(func(*inbox.Copy) bool { return true }) {
		delete(events, c.Place)
	}
	var failure error
	for place, e := range events {
		attached, err := h.Load(ctx, e.Evidence)
		if err == nil {
			err = h.shelve(ctx, place, *e, attached)
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

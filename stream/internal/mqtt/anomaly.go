package mqtt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/dispatch"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// staleAfter keeps a backlog from setting off Home Assistant's automations for each old event.
const staleAfter = 2 * time.Minute

// refusedFor is how long a snapshot's size is avoided, once the broker has hung up at it.
const refusedFor = time.Hour

// An anomaly is the state of a camera's sensor.
type anomaly struct {
	open map[string]bool
	// last is the latest word on an event, and snapshot names the picture that was last published.
	last     *alert.Anomaly
	snapshot string
	// pictured is the event of that picture, and isDeleted says that the broker is to lose it.
	pictured  string
	isDeleted bool
}

func (b *Bridge) followAnomalies(ctx context.Context, messages *connect.Consumer) {
	for {
		stored, err := messages.Next(ctx)
		if err != nil {
			return
		}
		stored.Handle(ctx, func(m alert.Message) error {
			if m.Anomaly == nil {
				return nil
			}
			return async.Retry(ctx, 2*pollPeriod, func() error { return b.note(ctx, m, time.Since(stored.Stored) < staleAfter) })
		})
	}
}

func (b *Bridge) note(ctx context.Context, m alert.Message, fresh bool) error {
	if !b.settled.Load() {
		return errors.New("the cameras' names are not settled")
	}
	b.mu.Lock()
	a := b.anomalyOf(m.Camera())
	a.last = m.Anomaly
	delete(a.open, m.Anomaly.EventID)
	if fresh && m.Type != alert.AnomalyEnded {
		a.open[m.Anomaly.EventID] = true
	}
	b.mu.Unlock()

	// The picture goes first, so that an automation which the sensor sets off finds it.
	if name := m.Anomaly.Evidence.Snapshot; name != a.snapshot {
		picture, err := b.options.Archive.Fetch(ctx, m.Anomaly.Evidence.Bucket, name)
		if err != nil && !errors.Is(err, history.ErrNoObject) { // the event's next message tries again
			b.options.Reporter.Warn("an event reaches MQTT without its picture", "camera", m.Camera(), "error", err)
			return b.showAnomaly(m.Camera())
		} else if err == nil {
			if err := b.showSnapshot(m.Camera(), picture); err != nil {
				return err
			}
			b.mu.Lock()
			a.pictured, a.isDeleted = m.Anomaly.EventID, false
			b.mu.Unlock()
		}
		a.snapshot = name
	}
	return b.showAnomaly(m.Camera())
}

// showSnapshot publishes a picture, or a smaller one, or none. A broker answers one that is too large
// for it only by hanging up. It may do so for other reasons, so that is forgotten after a while.
func (b *Bridge) showSnapshot(camera string, picture []byte) error {
	fits := func() bool { return len(picture) < b.refused*3/4 || time.Since(b.refusedAt) > refusedFor }
	if !fits() {
		picture = dispatch.Small(picture)
	}
	if !fits() {
		b.tooLarge.Report(fmt.Errorf("it hung up at one of %d bytes: raise its limit on a packet's size", b.refused))
		return nil
	}
	if !b.client.IsConnectionOpen() {
		return paho.ErrNotConnected
	}
	err := b.publish(b.cameraTopic(b.nameOf(camera), "snapshot"), picture)
	if err != nil {
		b.refused, b.refusedAt = len(picture), time.Now()
	} else {
		b.tooLarge.Report(nil)
	}
	return err
}

// noteDeleted has the broker's copy of a deleted event's picture cleared. After a restart it is not known
// whose that is, and it goes regardless.
func (b *Bridge) noteDeleted(camera, eventID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.anomalyOf(camera); a.pictured == "" || a.pictured == eventID {
		a.isDeleted = true
	}
}

func (b *Bridge) clearDeleted(camera string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.anomalyOf(camera)
	if !a.isDeleted {
		return nil
	}
	err := b.publish(b.cameraTopic(b.nameOf(camera), "snapshot"), []byte{})
	a.isDeleted = err != nil
	return err
}

func (b *Bridge) anomalyOf(camera string) *anomaly {
	if b.anomalies[camera] == nil {
		b.anomalies[camera] = &anomaly{open: map[string]bool{}}
	}
	return b.anomalies[camera]
}

func (b *Bridge) showAnomaly(camera string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.anomalyOf(camera)
	fields := map[string]any{"state": onOff(len(a.open) > 0)}
	if last := a.last; last != nil {
		fields["reason"], fields["kind"] = last.Reason.Text, last.Reason.Kind
		fields["score"], fields["zones"] = last.Score, append([]string{}, last.Zones...)
		fields["muted"], fields["labels"] = last.Muted, append([]string{}, last.Labels...)
		fields["event_id"], fields["link"] = last.EventID, b.options.Links.To(last.EventID)
	}
	payload, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return b.publish(b.cameraTopic(b.nameOf(camera), "anomaly"), payload)
}

// Package mqtt shows each camera to Home Assistant as a device, and takes its commands.
package mqtt

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/frigate"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	atLeastOnce = 1
	timeout     = 5 * time.Second
	// pollPeriod is how often the cameras' states are looked at, and the broker is dialled.
	pollPeriod = time.Second
	// settleAfter is how long the broker gets to send what it retains.
	settleAfter = pollPeriod / 2
	// A camera that has been missing for removeAfter was removed, and is not just restarting.
	removeAfter = 5 * time.Second
)

// Options are what a bridge works with.
type Options struct {
	Settings notify.MQTT
	Cameras  steer.Cameras
	Archive  *history.History
	// Labeller, if not nil, is told what Frigate says.
	Labeller *frigate.Labeller
	Links    secrets.Signer
	// Secrets keeps the names by which this oddcam is told from others on the broker.
	Secrets  *secrets.Keeper
	Reporter fault.Reporter
}

// A Bridge is one oddcam's client of an MQTT broker.
type Bridge struct {
	options       Options
	topic, prefix string
	// instance is this oddcam's name among those on the broker.
	instance string
	// A client has one last will. That of client is for this oddcam's availability, and that of
	// beacon for the one which all share.
	client, beacon paho.Client
	// connected is when the client did. Settled says that the broker has since had time to
	// tell of the other oddcams.
	connected time.Time
	settled   atomic.Bool
	others    others
	// received holds the broker's messages, so that its client never waits.
	received chan paho.Message
	// These are by a camera's name on the broker: its ID, the state that was last published,
	// and since when the broker has had one of ours that is no longer here.
	ids     map[string]string
	shown   map[string]string
	missing map[string]time.Time

	// refused is the size of the latest snapshot at which the broker hung up, at refusedAt.
	refused   int
	refusedAt time.Time
	tooLarge  *fault.Tracker

	// mu guards anomalies, and is held while one is published.
	mu        sync.Mutex
	anomalies map[string]*anomaly
}

// New returns a bridge that has yet to connect.
func New(o Options) *Bridge {
	s := o.Settings
	b := &Bridge{
		options: o, topic: cmp.Or(s.Topic, "oddcam"), prefix: cmp.Or(s.DiscoveryPrefix, "homeassistant"),
		received: make(chan paho.Message, 4096),
		instance: shortName(o.Secrets.Get("MQTT instance")), others: newOthers(), ids: map[string]string{},
		shown: map[string]string{}, missing: map[string]time.Time{}, anomalies: map[string]*anomaly{},
	}
	b.tooLarge = o.Reporter.Track(fault.Kind{
		Began: "the MQTT broker takes no snapshot, so events go without", Ended: "the MQTT broker takes snapshots again",
	})
	b.client, b.beacon = newClient(s, b.availabilityTopic()), newClient(s, b.sharedAvailabilityTopic())
	return b
}

// newClient has an ID that no other has, since a broker throws off a client whose ID is used again.
func newClient(s notify.MQTT, willTopic string) paho.Client {
	options := paho.NewClientOptions().AddBroker(s.Address()).SetClientID("oddcam-" + shortName(rand.Text()))
	options.SetUsername(s.Username).SetPassword(s.Password)
	if config, err := s.Config(); err == nil { // the settings are valid
		options.SetTLSConfig(config)
	}
	options.SetWill(willTopic, "offline", atLeastOnce, true)
	options.SetAutoReconnect(false).SetConnectTimeout(timeout).SetWriteTimeout(timeout)
	return paho.NewClient(options)
}

func (b *Bridge) sharedAvailabilityTopic() string { return b.topic + "/availability" }

// availabilityTopic has a dot, which no camera's ID has.
func (b *Bridge) availabilityTopic() string { return b.sharedAvailabilityTopic() + "." + b.instance }

func (b *Bridge) cameraTopic(camera, what string) string { return b.topic + "/" + camera + "/" + what }

// Run keeps the broker up to date, through any outage, until ctx ends.
func (b *Bridge) Run(ctx context.Context, messages *connect.Consumer) {
	var following sync.WaitGroup
	following.Go(func() { b.followAnomalies(ctx, messages) })
	stop, _ := b.options.Archive.OnDeleted(b.noteDeleted) // it fails only on a connection that is closed for good
	defer stop()
	outage := b.options.Reporter.Track(fault.Kind{
		Began: "the MQTT broker is out of reach", Ended: "the MQTT broker is in reach again",
	})
	for tick := time.Tick(pollPeriod); ctx.Err() == nil; {
		outage.Report(b.refresh(ctx))
		select {
		case m := <-b.received:
			b.receive(ctx, m)
		case <-tick:
		case <-ctx.Done():
		}
	}
	following.Wait()
	_ = b.showAvailability("offline") // a broker sends the will only for a client that is lost
	b.disconnect()
}

func (b *Bridge) showAvailability(state string) error {
	if err := b.publish(b.availabilityTopic(), []byte(state)); err != nil {
		return err
	}
	return b.publish(b.sharedAvailabilityTopic(), []byte(state))
}

func (b *Bridge) disconnect() {
	b.client.Disconnect(0)
	b.beacon.Disconnect(0)
}

func await(token paho.Token) error {
	if !token.WaitTimeout(timeout) {
		return errors.New("it does not answer")
	}
	return token.Error()
}

// publish sends a message that the broker retains.
func (b *Bridge) publish(topic string, payload []byte) error {
	if !b.client.IsConnectionOpen() {
		return paho.ErrNotConnected
	}
	return await(b.client.Publish(topic, atLeastOnce, true, payload))
}

func (b *Bridge) connect() error {
	b.settled.Store(false)
	if l := b.options.Labeller; l != nil {
		l.SetConnected(false)
	}
	for _, client := range []paho.Client{b.beacon, b.client} {
		if client.IsConnectionOpen() {
			continue
		}
		if err := await(client.Connect()); err != nil {
			return err
		}
	}
	clear(b.shown) // the broker may have lost what it retained
	b.others = newOthers()
	filters := map[string]byte{}
	for _, filter := range []string{
		b.prefix + "/status", b.topic + "/+", b.cameraTopic("+", "+/set"), b.cameraTopic("+", "state"),
	} {
		filters[filter] = atLeastOnce
	}
	err := await(b.client.SubscribeMultiple(filters, func(_ paho.Client, m paho.Message) {
		select {
		case b.received <- m:
		default:
			b.options.Reporter.CountDropped("mqtt_messages", 1)
		}
	}))
	if l := b.options.Labeller; err == nil && l != nil {
		l.SetConnected(true)
		err = await(b.client.SubscribeMultiple(l.Topics(), func(_ paho.Client, m paho.Message) {
			l.Hear(m.Topic(), m.Payload())
		}))
	}
	if err == nil {
		err = b.showAvailability("online")
	}
	if err != nil {
		b.disconnect()
	}
	b.connected = time.Now()
	return err
}

// refresh publishes what has changed, and removes the cameras that are gone.
func (b *Bridge) refresh(ctx context.Context) error {
	if !b.client.IsConnectionOpen() || !b.beacon.IsConnectionOpen() {
		return b.connect()
	}
	if time.Since(b.connected) < settleAfter {
		return nil
	}
	defer b.settled.Store(true)
	clear(b.ids)
	for id := range b.shown {
		b.noteMissing(id)
	}
	for _, status := range b.options.Cameras.List(ctx) {
		name := b.claim(status.Camera)
		b.ids[name] = status.Camera
		delete(b.missing, name)
		if err := errors.Join(b.show(name, status), b.clearDeleted(status.Camera)); err != nil {
			return err
		}
	}
	for id, since := range b.missing {
		if time.Since(since) < removeAfter {
			continue
		}
		if err := b.remove(id); err != nil {
			return err
		}
		delete(b.missing, id)
		delete(b.shown, id)
	}
	return nil
}

func (b *Bridge) noteMissing(camera string) {
	if b.missing[camera].IsZero() {
		b.missing[camera] = time.Now()
	}
}

func onOff(on bool) string {
	if on {
		return "ON"
	}
	return "OFF"
}

func (b *Bridge) show(name string, s camera.Status) error {
	state, err := json.Marshal(map[string]any{
		"state": s.State, "detail": s.Detail, "paused": onOff(s.Paused), "armed": onOff(s.Armed),
		"muted": onOff(!s.MutedUntil.IsZero()), "away": onOff(s.Away), "sensitivity": s.Sensitivity, "slow": s.Slow,
		"instance": b.instance,
	})
	last, announced := b.shown[name]
	if err != nil || last == string(state) {
		return err
	}
	if !announced {
		if err := b.announce(name); err != nil {
			return err
		}
		if err := b.showAnomaly(s.Camera); err != nil {
			return err
		}
	}
	if err := b.publish(b.cameraTopic(name, "state"), state); err != nil {
		return err
	}
	b.shown[name] = string(state)
	return nil
}

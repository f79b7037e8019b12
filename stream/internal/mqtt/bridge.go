// Package mqtt shows each camera to Home Assistant as a device, and takes its commands.
package mqtt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/consumer"
	"github.com/oddcam/oddcam/stream/internal/control"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/links"
	"github.com/oddcam/oddcam/stream/internal/notifier"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	atLeastOnce = 1
	timeout     = 5 * time.Second
	// pollPeriod is how often the cameras' states are looked at, and the broker is dialled.
	pollPeriod = time.Second
	// A camera that has been missing for removeAfter was removed, and is not just restarting.
	removeAfter = 5 * time.Second
)

// Options are what a bridge works with.
type Options struct {
	Settings notify.MQTT
	Cameras  control.Cameras
	Archive  notifier.Archive
	Links    links.Signer
	Reporter fault.Reporter
}

// A Bridge is one oddcam's client of an MQTT broker.
type Bridge struct {
	options       Options
	topic, prefix string
	client        paho.Client
	// received holds the broker's messages, so that its client never waits.
	received chan paho.Message
	// shown has the state that was last published for each camera, and missing says since
	// when the broker has had a camera that oddcam does not.
	shown   map[string]string
	missing map[string]time.Time

	// mu guards anomalies, and is held while one is published.
	mu        sync.Mutex
	anomalies map[string]*anomaly
}

// New returns a bridge that has yet to connect.
func New(o Options) *Bridge {
	s := o.Settings
	b := &Bridge{
		options: o, topic: cmp.Or(s.Topic, "oddcam"), prefix: cmp.Or(s.DiscoveryPrefix, "homeassistant"), received: make(chan paho.Message, 4096),
		shown: map[string]string{}, missing: map[string]time.Time{}, anomalies: map[string]*anomaly{},
	}
	b.client = paho.NewClient(paho.NewClientOptions().AddBroker(s.URL).SetClientID(b.topic).SetUsername(s.Username).SetPassword(s.Password).
		SetWill(b.availabilityTopic(), "offline", atLeastOnce, true).SetAutoReconnect(false).SetConnectTimeout(timeout).SetWriteTimeout(timeout))
	return b
}

func (b *Bridge) availabilityTopic() string { return b.topic + "/availability" }

func (b *Bridge) cameraTopic(camera, what string) string { return b.topic + "/" + camera + "/" + what }

// Run keeps the broker up to date, through any outage, until ctx ends.
func (b *Bridge) Run(ctx context.Context, messages *consumer.Consumer) {
	var following sync.WaitGroup
	following.Go(func() { b.followAnomalies(ctx, messages) })
	outage := b.options.Reporter.Track(fault.Kind{Began: "the MQTT broker is out of reach", Ended: "the MQTT broker is in reach again"})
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
	_ = b.publish(b.availabilityTopic(), []byte("offline")) // a broker sends the will only for a client that is lost
	b.client.Disconnect(0)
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
	if err := await(b.client.Connect()); err != nil {
		return err
	}
	clear(b.shown) // the broker may have lost what it retained
	filters := map[string]byte{b.prefix + "/status": atLeastOnce, b.cameraTopic("+", "+/set"): atLeastOnce, b.cameraTopic("+", "state"): atLeastOnce}
	err := await(b.client.SubscribeMultiple(filters, func(_ paho.Client, m paho.Message) {
		select {
		case b.received <- m:
		default:
			b.options.Reporter.CountDropped("mqtt_messages", 1)
		}
	}))
	if err == nil {
		err = b.publish(b.availabilityTopic(), []byte("online"))
	}
	if err != nil {
		b.client.Disconnect(0)
	}
	return err
}

// refresh publishes what has changed, and removes the cameras that are gone.
func (b *Bridge) refresh(ctx context.Context) error {
	if !b.client.IsConnectionOpen() {
		if err := b.connect(); err != nil {
			return err
		}
	}
	for id := range b.shown {
		b.noteMissing(id)
	}
	for _, status := range b.options.Cameras.List(ctx) {
		delete(b.missing, status.Camera)
		if err := b.show(status); err != nil {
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

func (b *Bridge) show(s camera.Status) error {
	state, err := json.Marshal(map[string]any{
		"state": s.State, "detail": s.Detail, "paused": onOff(s.Paused), "armed": onOff(s.Armed), "sensitivity": s.Sensitivity,
	})
	last, announced := b.shown[s.Camera]
	if err != nil || last == string(state) {
		return err
	}
	if !announced {
		if err := cmp.Or(b.announce(s.Camera), b.showAnomaly(s.Camera)); err != nil {
			return err
		}
	}
	if err := b.publish(b.cameraTopic(s.Camera, "state"), state); err != nil {
		return err
	}
	b.shown[s.Camera] = string(state)
	return nil
}

func (b *Bridge) receive(ctx context.Context, m paho.Message) {
	levels, payload := strings.Split(m.Topic(), "/"), strings.TrimSpace(string(m.Payload()))
	switch {
	case m.Topic() == b.prefix+"/status":
		if payload == "online" { // Home Assistant has started
			clear(b.shown)
		}
	case len(levels) == 3:
		if m.Retained() && payload != "" { // an earlier run had this camera
			b.noteMissing(levels[1])
		}
	case !m.Retained(): // an old command must not be obeyed at every connection
		change, err := parseCommand(levels[2], payload)
		if err == nil {
			_, err = b.options.Cameras.Change(ctx, levels[1], change)
		}
		if err != nil {
			b.options.Reporter.Warn("an MQTT command is refused", "topic", m.Topic(), "error", err)
		}
	}
}

func parseCommand(setting, payload string) (change camera.Change, _ error) {
	on, isSwitch := map[string]bool{"ON": true, "OFF": false}[strings.ToUpper(payload)]
	number, notNumber := strconv.ParseFloat(payload, 64)
	switch {
	case setting == "paused" && isSwitch:
		change.Paused = &on
	case setting == "armed" && isSwitch:
		change.Armed = &on
	case setting == "sensitivity" && notNumber == nil:
		change.Sensitivity = &number
	case setting == "snooze" && notNumber == nil:
		change.SnoozeSeconds = &number
	default:
		return change, fmt.Errorf("%.40q is no value for %.40q", payload, setting)
	}
	return change, nil
}

package mqtt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/steer"
)

func (b *Bridge) receive(ctx context.Context, m paho.Message) {
	levels, payload := strings.Split(m.Topic(), "/"), strings.TrimSpace(string(m.Payload()))
	switch {
	case m.Topic() == b.prefix+"/status":
		if payload == "online" { // Home Assistant has started
			clear(b.shown)
		}
	case len(levels) == 2:
		b.noteAvailability(m.Topic(), payload)
	case len(levels) == 3:
		b.noteState(levels[1], m)
	case b.others.cameras[levels[1]] != "": // the command is for another oddcam
	case !m.Retained(): // an old command must not be obeyed at every connection
		if err := b.obey(ctx, cmp.Or(b.ids[levels[1]], levels[1]), levels[2], payload); err != nil {
			b.options.Reporter.Warn("an MQTT command is refused", "topic", m.Topic(), "error", err)
		}
	}
}

func (b *Bridge) obey(ctx context.Context, camera, setting, payload string) error {
	if verdict := controls.Verdict(setting); verdict == controls.Normal || verdict == controls.Always {
		judgement, err := b.parseJudgement(ctx, camera, payload)
		if err == nil {
			_, err = b.options.Cameras.Judge(ctx, camera, verdict, judgement)
		}
		return err
	}
	change, err := parseCommand(setting, payload)
	if err == nil {
		_, err = b.options.Cameras.Change(ctx, camera, change)
	}
	return err
}

// parseJudgement takes an event's ID, the body of a NATS request, or a button's press for the latest event.
func (b *Bridge) parseJudgement(ctx context.Context, camera, payload string) (j steer.Judgement, _ error) {
	if strings.HasPrefix(payload, "{") {
		return steer.Decode[steer.Judgement]([]byte(payload))
	} else if payload != "PRESS" {
		return steer.Judgement{EventID: payload}, nil
	}
	timeline, err := b.options.Archive.Timeline(ctx)
	if err != nil {
		return j, err
	}
	latest := timeline.Latest(inbox.Filter{Camera: camera}, 1)
	if len(latest) == 0 {
		return j, errors.New("the camera has had no event")
	}
	return steer.Judgement{EventID: latest[0].EventID}, nil
}

func parseCommand(setting, payload string) (change controls.Change, _ error) {
	on, isSwitch := map[string]bool{"ON": true, "OFF": false}[strings.ToUpper(payload)]
	number, notNumber := strconv.ParseFloat(payload, 64)
	switch {
	case setting == "paused" && isSwitch:
		change.Paused = &on
	case setting == "armed" && isSwitch:
		change.Armed = &on
	case setting == "away" && isSwitch:
		change.Away = &on
	case setting == "sensitivity" && notNumber == nil:
		change.Sensitivity = &number
	case setting == "snooze" && notNumber == nil:
		change.SnoozeSeconds = &number
	case setting == "mute" && notNumber == nil:
		change.MuteSeconds = &number
	case setting == "mute" && isSwitch && on:
		change.MuteSeconds = new(time.Hour.Seconds())
	case setting == "mute" && isSwitch:
		change.MuteSeconds = new(0.0)
	default:
		return change, fmt.Errorf("%.40q is no value for %.40q", payload, setting)
	}
	return change, nil
}

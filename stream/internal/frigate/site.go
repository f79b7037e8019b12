package frigate

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/async"
)

const (
	camerasKept = 1000
	// Frigate's config is asked for each configPeriod, since a restart may change it.
	configPeriod, configTimeout, configBytes = time.Minute, 10 * time.Second, 16 << 20
)

// A site is what is known of Frigate itself.
type site struct {
	hasBroker, isConnected bool
	// available is what Frigate has last said of itself, and switches what it has of each camera's.
	available string
	switches  map[string]map[string]string
	// sizes are those of the cameras' detect streams.
	sizes map[string]image.Point
}

func (s *site) hear(topic, payload string) {
	if topic == "available" {
		s.available = payload
	} else if camera, name, _ := strings.Cut(topic, "/"); s.hearOf(camera) {
		s.switches[camera][name] = payload
	}
}

// hearOf notes that Frigate has a camera, and reports whether there is room for it.
func (s *site) hearOf(camera string) bool {
	if s.switches != nil && s.switches[camera] == nil && len(s.switches) < camerasKept {
		s.switches[camera] = map[string]string{}
	}
	return s.switches[camera] != nil
}

// lapse says why Frigate labels nothing of a camera, or returns "".
func (s *site) lapse(camera string) string {
	_, isConfigured := s.sizes[camera]
	switches, isKnown := s.switches[camera]
	switch {
	case !s.hasBroker:
		return "there is no network, and no MQTT broker on which to hear Frigate"
	case !s.isConnected:
		return "the MQTT broker is out of reach"
	case s.available == "":
		return "Frigate has not been heard on the MQTT broker"
	case s.available != "online":
		return "Frigate is offline"
	case !isConfigured && (!isKnown || s.sizes != nil): // the broker retains what it said of a former name
		return fmt.Sprintf("Frigate has no camera named %s: set its name under mqtt.frigate.cameras", camera)
	case switches["detect/state"] == "OFF" || switches["enabled/state"] == "OFF":
		return "detection is switched off in Frigate"
	}
	return ""
}

// SetConnected says whether Frigate can be heard. What it retains on the broker comes again with each connection.
func (l *Labeller) SetConnected(isConnected bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.site.isConnected, l.site.available, l.site.switches = isConnected, "", map[string]map[string]string{}
}

// FollowConfig reads the cameras' names and sizes from Frigate, if its URL is set, until ctx ends.
func (l *Labeller) FollowConfig(ctx context.Context, log *slog.Logger) {
	for isFirst := true; l.settings.URL != "" && ctx.Err() == nil; isFirst = false {
		sizes, err := l.readSizes(ctx)
		if err == nil {
			l.mu.Lock()
			l.site.sizes = sizes
			l.mu.Unlock()
		} else if isFirst {
			log.Warn("Frigate's config cannot be read, so a camera with no size in ours is labelled by time alone", "error", err)
		}
		_ = async.Sleep(ctx, configPeriod)
	}
}

func (l *Labeller) readSizes(ctx context.Context) (map[string]image.Point, error) {
	ctx, cancel := context.WithTimeout(ctx, configTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.address("/api/config"), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var config struct {
		Cameras map[string]struct{ Detect struct{ Width, Height int } }
	}
	if json.NewDecoder(io.LimitReader(response.Body, configBytes)).Decode(&config) != nil || len(config.Cameras) == 0 {
		return nil, fmt.Errorf("it answered %s, with no cameras", response.Status)
	}
	sizes := map[string]image.Point{}
	for name, c := range config.Cameras {
		sizes[name] = image.Pt(c.Detect.Width, c.Detect.Height)
	}
	return sizes, nil
}

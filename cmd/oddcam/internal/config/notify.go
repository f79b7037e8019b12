package config

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/schedule"
	"github.com/oddcam/oddcam/stream/service"
)

type (
	notifySection struct {
		Type, Name, URL, From, Digest, CA value[string]
		Token, Secret                     value[token]
		To, Command                       list[string]
		Cameras, Zones, Kinds, Labels     list[string]
		MinScore                          value[float64] `yaml:"min_score"`
		Hours                             windows
		TimeZone                          *value[string] `yaml:"time_zone"`
		Cooldown                          value[time.Duration]
		Events, Trouble, Animals          *value[bool]
	}
	mqttSection struct {
		URL, Username, Password, Topic, CA, Cert, Key value[string]
		DiscoveryPrefix                               value[string] `yaml:"discovery_prefix"`
		Frigate                                       frigateSection
	}
	frigateSection struct {
		URL, Topic value[string]
		Cameras    map[string]frigateCamera
	}
	frigateCamera struct {
		Name          value[string]
		Width, Height value[int]
	}
)

// A list may be written as its one item.
type list[T any] []T

func (l *list[T]) UnmarshalYAML(node *yaml.Node) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		var v value[T]
		if err := v.UnmarshalYAML(item); err != nil {
			return err
		}
		*l = append(*l, v.value)
	}
	return nil
}

// notifiers adds the file's to some settings.
func (doc *document) notifiers(s *service.Settings) error {
	m := doc.MQTT
	s.MQTT = notify.MQTT{
		URL: m.URL.value, Username: m.Username.value, Password: m.Password.value, Topic: m.Topic.value,
		DiscoveryPrefix: m.DiscoveryPrefix.value,
		TLSFiles: notify.TLSFiles{
			CA: within(doc.dir, m.CA.value), Cert: within(doc.dir, m.Cert.value), Key: within(doc.dir, m.Key.value),
		},
	}
	s.MQTT.Frigate = notify.Frigate{URL: m.Frigate.URL.value, Topic: m.Frigate.Topic.value}
	for id, c := range m.Frigate.Cameras {
		if _, known := doc.Cameras[id]; !known {
			return atLine(lineOf(doc.tree.Content[0], "mqtt"), fmt.Errorf("mqtt: frigate: there is no camera %q here", id))
		}
		if s.MQTT.Frigate.Cameras == nil {
			s.MQTT.Frigate.Cameras = map[string]notify.FrigateCamera{}
		}
		s.MQTT.Frigate.Cameras[id] = notify.FrigateCamera{Name: c.Name.value, Width: c.Width.value, Height: c.Height.value}
	}
	if err := s.MQTT.Validate(); err != nil {
		return atLine(lineOf(doc.tree.Content[0], "mqtt"), fmt.Errorf("mqtt: %w", err))
	}
	for _, section := range doc.Notify {
		n, err := section.notifier(doc)
		if err != nil {
			return atLine(cmp.Or(section.Type.line, section.URL.line, lineOf(doc.tree.Content[0], "notify")),
				fmt.Errorf("notifier: %w", err))
		}
		s.Notifiers = append(s.Notifiers, n)
	}
	return nil
}

func (s notifySection) notifier(doc *document) (n notify.Notifier, err error) {
	n = notify.Notifier{
		Type: strings.ToLower(s.Type.value), Name: s.Name.value, URL: strings.TrimSpace(s.URL.value),
		Token: string(s.Token.value), Secret: string(s.Secret.value),
		From: s.From.value, To: s.To, Command: s.Command, Cameras: s.Cameras, Zones: s.Zones, Kinds: s.Kinds,
		MinScore: float32(s.MinScore.value),
		Hours:    schedule.Windows(s.Hours), Cooldown: s.Cooldown.value, NoEvents: s.Events != nil && !s.Events.value,
		Trouble: s.Trouble == nil || s.Trouble.value, CA: within(doc.dir, s.CA.value), Digest: s.Digest.value,
	}
	for _, label := range s.Labels {
		n.Labels = append(n.Labels, strings.ToLower(label))
	}
	n.NoAnimals = s.Animals != nil && !s.Animals.value
	n.Withheld = usedVariables
	if len(n.Command) > 0 && strings.Contains(n.Command[0], "/") {
		n.Command[0] = within(doc.dir, n.Command[0])
	}
	if s.TimeZone != nil && s.TimeZone.value != "" {
		if n.TimeZone, err = service.LoadTimeZone(s.TimeZone.value); err != nil {
			return n, err
		}
	}
	if n.DefaultTimeZone, err = service.LoadTimeZone(doc.commonTimeZone()); err != nil {
		return n, err
	}
	// A filter that names nothing would keep the notifier silent for ever.
	for _, id := range n.Cameras {
		if _, known := doc.Cameras[id]; !known && len(doc.Cameras) > 0 {
			return n, fmt.Errorf("there is no camera %q", id)
		}
	}
	for _, kind := range n.Kinds {
		if !slices.Contains(detect.Causes(), detect.Cause(kind)) {
			return n, fmt.Errorf("kind %q is not one of %v", kind, detect.Causes())
		}
	}
	return n, n.Validate()
}

// commonTimeZone returns the one that all the cameras have, or else that of the defaults.
func (doc *document) commonTimeZone() string {
	usual := cmp.Or(doc.Defaults.TimeZone, new(value[string]))
	var zones []string
	for _, c := range doc.Cameras {
		zones = append(zones, cmp.Or(c.Tuning.TimeZone, usual).value)
	}
	if len(slices.Compact(zones)) == 1 {
		return zones[0]
	}
	return usual.value
}

// LoadSettings reads all of a config file but its cameras.
func LoadSettings(path string) (*service.Settings, error) {
	return load(path, func(r io.Reader, dir string) (*service.Settings, error) {
		doc, err := read(r, dir)
		if err != nil {
			return nil, err
		}
		settings, err := doc.settings()
		if err != nil {
			return &settings, err
		}
		return &settings, doc.notifiers(&settings)
	})
}

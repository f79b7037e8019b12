package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/schedule"
	"github.com/oddcam/oddcam/stream/service"
)

// An Address is where a camera is, as it was written. Each part may have ${NAME}s.
type Address struct {
	Source string `json:"source"`
	// EvidenceSource is the URL of a larger stream, with the same login.
	EvidenceSource string `json:"evidence_source,omitempty"`
	Username       string `json:"username,omitempty"`
	Password       string `json:"password,omitempty"`
}

func (a Address) parts() []string {
	return []string{a.Source, a.EvidenceSource, a.Username, a.Password}
}

// Locate gives a camera its sources, filled in from the environment. They keep the settings
// of the camera's present source. A path starts from dir, unless that is empty.
func (a Address) Locate(c service.Camera, dir string) (_ service.Camera, err error) {
	settings := c.Source.Settings()
	c.Source, err = a.source(a.Source, dir)
	c.Source = c.Source.With(settings)
	if err != nil || a.EvidenceSource == "" {
		return c, err
	}
	c.EvidenceSource, err = a.source(a.EvidenceSource, dir)
	c.EvidenceSource = c.EvidenceSource.With(settings)
	if err == nil && (!c.Source.IsLive() || !c.EvidenceSource.IsURL()) {
		err = errEvidenceSource
	}
	return c, err
}

var errEvidenceSource = errors.New("an evidence source must be a URL, and its source a camera")

func (a Address) source(template, dir string) (capture.Source, error) {
	location, err1 := expand(template)
	username, err2 := expand(a.Username)
	password, err3 := expand(a.Password)
	source := capture.NewSource(location)
	switch err := cmp.Or(err1, err2, err3); {
	case err != nil:
		return source, err
	case !source.IsLive():
		source = capture.NewSource(within(dir, location))
	}
	if location != template {
		source = source.ShownAs(template)
	}
	if username == "" && password == "" {
		return source, nil
	} else if username == "" || !source.IsURL() {
		return source, errLogin
	}
	return source.WithLogin(username, password), nil
}

var errLogin = errors.New("a login needs a username, and a URL for the source")

func (s cameraSection) address() Address {
	return Address{string(s.Source.value), string(s.EvidenceSource.value), string(s.Username.value), string(s.Password.value)}
}

func (s cameraSection) locate(c service.Camera, dir string) (service.Camera, error) {
	for _, part := range []value[template]{s.Source, s.EvidenceSource, s.Username, s.Password} {
		if _, err := expand(string(part.value)); err != nil {
			return c, atLine(part.line, err)
		}
	}
	c, err := s.address().Locate(c, dir)
	return c, atLine(max(s.EvidenceSource.line, s.Username.line, s.Password.line), err)
}

// tune lays all but the section's address over a camera.
func (s cameraSection) tune(c service.Camera, dir string, line int) (service.Camera, error) {
	if s.Source.value == "" {
		return c, atLine(line, errors.New("no source"))
	}
	c.Model = within(dir, s.Model.value)
	fingerprint := setReading(&c, &s.Fingerprint, func(r *capture.Settings) { r.Fingerprint = s.Fingerprint.value })
	if err := cmp.Or(fingerprint, s.Tuning.apply(&c, dir)); err != nil {
		return c, err
	}
	for _, polygon := range s.Ignore {
		if err := set(&c, &polygon, func(p detect.Polygon) { c.Settings.Ignore = append(c.Settings.Ignore, p) }); err != nil {
			return c, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Zones)) {
		zone := s.Zones[name]
		zone.Polygon.line = cmp.Or(zone.Polygon.line, line)
		if len(zone.Armed.windows) > 0 {
			armed := map[string]schedule.Windows{name: schedule.Windows(zone.Armed.windows)}
			maps.Copy(armed, c.Plan.ArmedZones)
			c.Plan.ArmedZones = armed
		}
		err := cmp.Or(
			set(&c, &zone.Polygon, func(p detect.Polygon) {
				c.Settings.Zones = append(c.Settings.Zones, detect.Zone{Name: name, Polygon: p, Armed: zone.Armed.always})
			}),
			set(&c, zone.Sensitivity, func(x float64) { c.Settings.Zones[len(c.Settings.Zones)-1].Sensitivity = &x }),
		)
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

func (t tuning) apply(c *service.Camera, dir string) error {
	return cmp.Or(
		t.applyPlan(c),
		set(c, t.Sensitivity, func(x float64) { c.Settings.Sensitivity = x }),
		set(c, t.FPS, func(x float64) { c.FPS = x }),
		set(c, t.Warmup, func(d time.Duration) { c.Settings.Warmup = d }),
		set(c, t.RefitPeriod, func(d time.Duration) { c.Settings.RefitPeriod = d }),
		set(c, t.TimeZone, func(name string) { c.TimeZone = name }),
		setReading(c, t.Transport, func(r *capture.Settings) { r.Transport = strings.ToLower(t.Transport.value) }),
		setReading(c, t.Timeout, func(r *capture.Settings) { r.Timeout = t.Timeout.value }),
		setReading(c, t.Poll, func(r *capture.Settings) { r.Poll = t.Poll.value }),
		setReading(c, t.CA, func(r *capture.Settings) { r.CA = within(dir, t.CA.value) }),
		setReading(c, t.Hardware, func(r *capture.Settings) { r.Hardware = strings.ToLower(t.Hardware.value) }),
	)
}

func (t tuning) applyPlan(c *service.Camera) error {
	if t.Armed != nil {
		c.Settings.Armed, c.Plan.Armed = t.Armed.always, schedule.Windows(t.Armed.windows)
	}
	if len(t.SensitivityDuring) > 0 {
		c.Plan.Sensitivities = map[schedule.Window]float64{}
	}
	for text, sensitivity := range t.SensitivityDuring {
		if sensitivity.line == 0 {
			return fmt.Errorf(`sensitivity_during: %q has no value. YAML splits at every comma, so put the whole window in quotes`, text)
		}
		window, err := schedule.Parse(text)
		c.Plan.Sensitivities[window] = sensitivity.value
		if err := cmp.Or(err, c.Plan.Validate()); err != nil {
			return atLine(sensitivity.line, err)
		}
	}
	return nil
}

// setReading is [set] for a setting of how the camera's source is read.
func setReading[T any](c *service.Camera, v *value[T], assign func(*capture.Settings)) error {
	return set(c, v, func(T) {
		settings := c.Source.Settings()
		assign(&settings)
		c.Source = c.Source.With(settings)
	})
}

// set assigns a value, if it was given, and blames its line if that spoils the camera.
func set[T any](c *service.Camera, v *value[T], assign func(T)) error {
	if v == nil {
		return nil
	}
	assign(v.value)
	return atLine(v.line, check(*c))
}

// check reports the first of a camera's settings that is out of range.
func check(c service.Camera) error {
	_, badZone := service.LoadTimeZone(c.TimeZone)
	return cmp.Or(c.Settings.Validate(), capture.CheckFPS(c.FPS), c.Source.Settings().Validate(), badZone)
}

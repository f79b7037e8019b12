package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/schedule"
	"github.com/oddcam/oddcam/stream/service"
)

// tune lays all but the section's address over a camera.
func (s cameraSection) tune(c service.Camera, dir string, line int) (service.Camera, error) {
	c.Model = within(dir, s.Model.value)
	if err := s.Tuning.apply(&c, dir); err != nil {
		return c, err
	}
	e := &edit{camera: &c}
	setReading(e, &s.Fingerprint, func(r *capture.Settings) { r.Fingerprint = s.Fingerprint.value })
	for _, polygon := range s.Ignore {
		set(e, &polygon, func(p detect.Polygon) { c.Settings.Ignore = append(c.Settings.Ignore, p) })
	}
	for _, name := range slices.Sorted(maps.Keys(s.Zones)) {
		zone := s.Zones[name]
		zone.Polygon.line = cmp.Or(zone.Polygon.line, line)
		if strings.ContainsFunc(name, unicode.IsControl) {
			return c, atLine(zone.Polygon.line, errors.New("a zone's name must be one line of text"))
		}
		if len(zone.Armed.windows) > 0 {
			armed := map[string]schedule.Windows{name: schedule.Windows(zone.Armed.windows)}
			maps.Copy(armed, c.Plan.ArmedZones)
			c.Plan.ArmedZones = armed
		}
		set(e, &zone.Polygon, func(p detect.Polygon) {
			c.Settings.Zones = append(c.Settings.Zones, detect.Zone{Name: name, Polygon: p, Armed: zone.Armed.always})
		})
		set(e, zone.Sensitivity, func(x float64) { c.Settings.Zones[len(c.Settings.Zones)-1].Sensitivity = &x })
		set(e, zone.Stay, func(d time.Duration) { c.Settings.Zones[len(c.Settings.Zones)-1].StaySeconds = d.Seconds() })
	}
	return c, e.err
}

func (t tuning) apply(c *service.Camera, dir string) error {
	e := &edit{camera: c, err: t.applyPlan(c)}
	set(e, t.Sensitivity, func(x float64) { c.Settings.Sensitivity = x })
	set(e, t.FPS, func(x float64) { c.FPS = x })
	set(e, t.Warmup, func(d time.Duration) { c.Settings.Warmup = d })
	set(e, t.RefitPeriod, func(d time.Duration) { c.Settings.RefitPeriod = d })
	set(e, t.TimeZone, func(name string) { c.TimeZone = name })
	setReading(e, t.Transport, func(r *capture.Settings) { r.Transport = strings.ToLower(t.Transport.value) })
	setReading(e, t.Capture, func(r *capture.Settings) { r.Capture = strings.ToLower(t.Capture.value) })
	setReading(e, t.Timeout, func(r *capture.Settings) { r.Timeout = t.Timeout.value })
	setReading(e, t.Poll, func(r *capture.Settings) { r.Poll = t.Poll.value })
	setReading(e, t.CA, func(r *capture.Settings) { r.CA = within(dir, t.CA.value) })
	setReading(e, t.Hardware, func(r *capture.Settings) { r.Hardware = strings.ToLower(t.Hardware.value) })
	return e.err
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
			return fmt.Errorf(
				`sensitivity_during: %q has no value. YAML splits at every comma, so put the whole window in quotes`, text)
		}
		window, err := schedule.Parse(text)
		c.Plan.Sensitivities[window] = sensitivity.value
		if err != nil {
			return atLine(sensitivity.line, err)
		}
		if err := c.Plan.Validate(); err != nil {
			return atLine(sensitivity.line, err)
		}
	}
	return nil
}

// An edit changes a camera one value at a time, and does nothing after the first that spoils it.
type edit struct {
	camera *service.Camera
	err    error
}

// set assigns a value, if it was given, and blames its line if that spoils the camera.
func set[T any](e *edit, v *value[T], assign func(T)) {
	if v != nil && e.err == nil {
		assign(v.value)
		e.err = atLine(v.line, check(*e.camera))
	}
}

// setReading is [set] for a setting of how the camera's source is read.
func setReading[T any](e *edit, v *value[T], assign func(*capture.Settings)) {
	set(e, v, func(T) {
		settings := e.camera.Source.Settings()
		assign(&settings)
		e.camera.Source = e.camera.Source.With(settings)
	})
}

// check reports the first of a camera's settings that is out of range.
func check(c service.Camera) error {
	if err := c.Settings.Validate(); err != nil {
		return err
	}
	if err := capture.CheckFPS(c.FPS); err != nil {
		return err
	}
	if _, err := service.LoadTimeZone(c.TimeZone); err != nil {
		return err
	}
	return c.Source.Settings().Validate()
}

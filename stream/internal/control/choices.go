package control

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/store"
)

const choicesVersion = 1

// A Change lists new values. What is nil stays as it is.
type Change struct {
	// Reset first returns sensitivity, masks and zones to those configured.
	Reset       bool              `json:"reset,omitempty"`
	Paused      *bool             `json:"paused,omitempty"`
	Sensitivity *float64          `json:"sensitivity,omitempty"`
	Ignore      *[]detect.Polygon `json:"ignore,omitempty"`
	Zones       *[]detect.Zone    `json:"zones,omitempty"`
}

// Decode reads the JSON of a request, and refuses a field that it does not know.
func Decode[T any](text []byte) (request T, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return request, fmt.Errorf("%w: bad JSON: %w", ErrRefused, err)
	}
	return request, nil
}

// choices are all the changes to one camera so far, as they are stored.
type choices struct {
	Version int `json:"version"`
	Change
	Normal []mark `json:"normal,omitempty"`
}

type mark struct {
	Mark
	Example []byte `json:"example"`
}

func (c choices) with(change Change) choices {
	if change.Reset {
		c.Change = Change{Paused: c.Paused}
	}
	c.Paused, c.Sensitivity = cmp.Or(change.Paused, c.Paused), cmp.Or(change.Sensitivity, c.Sensitivity)
	c.Ignore, c.Zones = cmp.Or(change.Ignore, c.Ignore), cmp.Or(change.Zones, c.Zones)
	return c
}

func (c choices) overriding() bool { return c.Sensitivity != nil || c.Ignore != nil || c.Zones != nil }

// over lays the choices over some settings.
func (c choices) over(s detect.Settings) (pipeline.Controls, error) {
	s.Sensitivity, s.Ignore, s.Zones = *cmp.Or(c.Sensitivity, &s.Sensitivity), *cmp.Or(c.Ignore, &s.Ignore), *cmp.Or(c.Zones, &s.Zones)
	controls := pipeline.Controls{Settings: s, Paused: c.Paused != nil && *c.Paused}
	if len(c.Normal) > detect.MaxExamples {
		return controls, fmt.Errorf("no more than %d events can be marked normal: undo one first", detect.MaxExamples)
	}
	for _, m := range c.Normal {
		example := new(detect.Example)
		if err := example.UnmarshalBinary(m.Example); err != nil {
			return controls, fmt.Errorf("event %s: %w", m.EventID, err)
		}
		controls.Normal = append(controls.Normal, example)
	}
	return controls, s.Validate()
}

func choicesName(camera string) string { return "controls/" + camera + ".json" }

func loadChoices(ctx context.Context, from store.Store, name string) (c choices, _ error) {
	text, err := from.Read(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s: %w", name, err)
	}
	if c.Version != choicesVersion {
		return c, fmt.Errorf("%s: format %d, where this oddcam reads %d", name, c.Version, choicesVersion)
	}
	return c, nil
}

func (c choices) save(ctx context.Context, to store.Store, name string) error {
	c.Version = choicesVersion
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return to.Write(ctx, name, text)
}

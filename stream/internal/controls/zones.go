package controls

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// mergeZones lays a list that was drawn over the config's zones, given what those were at the time.
// What the drawing left as it was follows the config, and so do the zones that the config has gained.
func mergeZones(drawn, former, present []detect.Zone) []detect.Zone {
	merged := []detect.Zone{}
	for _, zone := range drawn {
		was, wasConfigured := findZone(former, zone.Name)
		is, isConfigured := findZone(present, zone.Name)
		switch {
		case wasConfigured && reflect.DeepEqual(zone, was):
			if isConfigured {
				merged = append(merged, is)
			}
			continue
		case isConfigured && zone.Armed == was.Armed:
			zone.Armed = is.Armed
		}
		merged = append(merged, zone)
	}
	for _, zone := range present {
		_, wasConfigured := findZone(former, zone.Name)
		if _, isDrawn := findZone(drawn, zone.Name); !wasConfigured && !isDrawn {
			merged = append(merged, zone)
		}
	}
	return merged
}

func findZone(zones []detect.Zone, name string) (detect.Zone, bool) {
	if at := slices.IndexFunc(zones, func(z detect.Zone) bool { return z.Name == name }); at >= 0 {
		return zones[at], true
	}
	return detect.Zone{}, false
}

// arms reports whether the config ever arms one of its zones.
func (c Config) arms(z detect.Zone) bool { return z.Armed || len(c.Plan.ArmedZones[z.Name]) > 0 }

// checkNames refuses a new name that is not one line, or is for a zone that the config knows by its present one.
func (c Config) checkNames(present, next []detect.Zone) error {
	var hasNewName bool
	for _, zone := range next {
		_, isKnown := findZone(present, zone.Name)
		hasNewName = hasNewName || !isKnown
		if !isKnown && strings.ContainsFunc(zone.Name, unicode.IsControl) {
			return fmt.Errorf("%w: a zone's name must be one line of text", ErrRefused)
		}
	}
	for _, zone := range present {
		if _, stays := findZone(next, zone.Name); stays || !hasNewName {
			continue
		}
		if configured, _ := findZone(c.Settings.Zones, zone.Name); c.arms(configured) {
			return fmt.Errorf("%w: the config arms %s by that name, so rename it there", ErrRefused, zone.Name)
		}
		if slices.Contains(c.FilteredZones, zone.Name) {
			return fmt.Errorf("%w: a notifier filters on %s by that name, so take it out of the config first",
				ErrRefused, zone.Name)
		}
	}
	return nil
}

// ZoneNames returns those of a camera that need not be running. It changes no file.
func ZoneNames(ctx context.Context, camera string, in store.Store, configured detect.Settings) (names []string) {
	zones := configured.Zones
	var stored overrides
	if text, err := in.Read(ctx, fileOf(camera)); err == nil && store.DecodeJSON(text, overridesVersion, &stored) == nil {
		if inForce, err := stored.over(configured); err == nil {
			zones = inForce.Settings.Zones
		}
	}
	for _, zone := range zones {
		names = append(names, zone.Name)
	}
	return names
}

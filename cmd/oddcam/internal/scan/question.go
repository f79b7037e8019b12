package scan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A Question is what a scan lists.
type Question int

// The questions. All but the first are of a region.
const (
	Unusual Question = iota
	Changed
	Moved
)

var betweenNumbers = regexp.MustCompile(`[,;\s]+`)

// ParseRegion reads LEFT,TOP,RIGHT,BOTTOM in fractions of the picture, which gives a zone with no name,
// or the name of one of some zones.
func ParseRegion(text string, zones []detect.Zone) (r detect.Zone, _ error) {
	text = strings.TrimSpace(text)
	if at := slices.IndexFunc(zones, func(z detect.Zone) bool { return strings.EqualFold(z.Name, text) }); at >= 0 {
		return zones[at], nil
	}
	var sides []float64
	for _, word := range betweenNumbers.Split(text, -1) {
		side, err := strconv.ParseFloat(word, 64)
		if err != nil || !(side >= 0 && side <= 1) {
			sides = nil
			break
		}
		sides = append(sides, side)
	}
	if len(sides) != 4 || sides[0] >= sides[2] || sides[1] >= sides[3] {
		return r, fmt.Errorf("region %q is neither LEFT,TOP,RIGHT,BOTTOM in fractions of the picture, such as "+
			"0.2,0.1,0.5,0.4, nor a zone of --config: any scan's report lets you draw one", text)
	}
	r.Polygon = detect.Polygon{{sides[0], sides[1]}, {sides[2], sides[1]}, {sides[2], sides[3]}, {sides[0], sides[3]}}
	return r, nil
}

// Limits say what is listed. What is zero limits nothing.
type Limits struct {
	From, To time.Time
	Hours    schedule.Windows
	// Labels lists only what has one of them, as [alert.HasLabel] takes it.
	Labels []string
}

func (l Limits) list(m *Moment) bool {
	has := func(name string) bool { return alert.HasLabel(m.Labels, name) }
	return l.admit(m.Start, m.End) && (l.Labels == nil || slices.ContainsFunc(l.Labels, has))
}

// admit reports whether any of the time between two is listed. They are in the camera's zone.
func (l Limits) admit(from, to time.Time) bool {
	if to.Before(l.From) || (!l.To.IsZero() && !from.Before(l.To)) {
		return false
	}
	if len(l.Hours) == 0 || l.Hours.Contains(from) {
		return true
	}
	opens := l.Hours.NextChange(from)
	return !opens.IsZero() && !opens.After(to)
}

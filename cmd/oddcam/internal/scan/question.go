package scan

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/lasting"
	"github.com/oddcam/oddcam/core"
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

// A Region is a box, or a zone with the box round it.
type Region struct {
	lasting.Region
	zone detect.Zone
}

var betweenNumbers = regexp.MustCompile(`[,;\s]+`)

// ParseRegion reads LEFT,TOP,RIGHT,BOTTOM in fractions of the picture, or the name of one of some zones.
func ParseRegion(text string, zones []detect.Zone) (r Region, _ error) {
	text = strings.TrimSpace(text)
	if at := slices.IndexFunc(zones, func(z detect.Zone) bool { return strings.EqualFold(z.Name, text) }); at >= 0 {
		r = Region{lasting.Region{Left: 1, Top: 1}, zones[at]}
		for _, corner := range r.zone.Polygon {
			r.Left, r.Right = min(r.Left, corner[0]), max(r.Right, corner[0])
			r.Top, r.Bottom = min(r.Top, corner[1]), max(r.Bottom, corner[1])
		}
		return r, nil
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
	r.Region = lasting.Region{Left: sides[0], Top: sides[1], Right: sides[2], Bottom: sides[3]}
	return r, nil
}

func (r Region) polygon() detect.Polygon {
	if r.zone.Polygon != nil {
		return r.zone.Polygon
	}
	return detect.Polygon{{r.Left, r.Top}, {r.Right, r.Top}, {r.Right, r.Bottom}, {r.Left, r.Bottom}}
}

func (r Region) zones() []string {
	if r.zone.Name == "" {
		return nil
	}
	return []string{r.zone.Name}
}

// in returns the box in a grid's pixels.
func (r Region) in(grid core.Grid) image.Rectangle {
	width, height := float64(grid.Size().X), float64(grid.Size().Y)
	return image.Rect(int(r.Left*width), int(r.Top*height), int(r.Right*width), int(r.Bottom*height))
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

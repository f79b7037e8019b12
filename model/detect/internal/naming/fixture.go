package naming

import (
	"image"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
)

const (
	// A person's shape is part of the scene while it correlates with the background by inScene. It is taken for a
	// poster or a coat once it has been so for longestRest.
	inScene, longestRest = 0.7, time.Minute
	// It is forgotten once it has not been seen for so long.
	forgottenAfter, maxFixtures = 24 * time.Hour, 16
)

// A fixture is where the shape of a person has been part of the scene, between two ages of the view.
type fixture struct {
	box         image.Rectangle
	first, last time.Duration
}

// isFixture takes in a person who was found in a look, and reports whether they have stood too long to be one.
func (n *Namer) isFixture(box image.Rectangle, l *look, now time.Duration) bool {
	if likeness(l.picture, l.background, box) < inScene {
		return false
	}
	n.fixtures = slices.DeleteFunc(n.fixtures, func(f fixture) bool { return now-f.last > forgottenAfter })
	seen := fixture{box, now, now}
	// A look may have shown only a part of it.
	isSame := func(f fixture) bool { return 2*area(f.box.Intersect(box)) >= min(area(f.box), area(box)) }
	if at := slices.IndexFunc(n.fixtures, isSame); at >= 0 {
		seen.box, seen.first = box.Union(n.fixtures[at].box), n.fixtures[at].first
		n.fixtures = slices.Delete(n.fixtures, at, at+1)
	}
	n.fixtures = append(n.fixtures[max(0, len(n.fixtures)+1-maxFixtures):], seen)
	return now-seen.first > longestRest
}

// likeness returns the correlation of two pictures within a box, which light does not change.
func likeness(a, b *image.Gray, box image.Rectangle) float64 {
	var first, second []float64
	for y := box.Min.Y; y < box.Max.Y; y += 2 {
		for x := box.Min.X; x < box.Max.X; x += 2 {
			first, second = append(first, float64(a.GrayAt(x, y).Y)), append(second, float64(b.GrayAt(x, y).Y))
		}
	}
	return stat.Correlation(first, second, nil)
}

package inbox

import (
	"math"
	"time"
)

// ScorecardSpan is the time that a scorecard covers.
const ScorecardSpan = 7 * 24 * time.Hour

// A Scorecard says how a camera has earned its keep.
type Scorecard struct {
	Camera string `json:"camera"`
	Events int    `json:"events"`
	// EventsADay is by the time that was watched, or by one day if that is less.
	EventsADay float64 `json:"events_a_day"`
	// Hours is the time since the camera was first heard of, if that is less than the span.
	HoursWatched float64 `json:"hours_watched"`
	Hours        float64 `json:"hours"`
	// Normal and Always count the verdicts that are in force, and Learning names the cues that
	// have yet to see enough, or is "everything". They are as of the latest proof that says.
	Normal   int      `json:"normal"`
	Always   int      `json:"always"`
	Learning []string `json:"learning"`
}

// Scorecards returns one for each camera that was heard of in the span before a time.
func (t *Timeline) Scorecards(end time.Time) []Scorecard {
	cards, start := []Scorecard{}, end.Add(-ScorecardSpan)
	events := map[string]int{}
	for _, e := range t.Latest(Filter{Since: start, Until: end}, math.MaxInt) {
		if !e.WalkTest {
			events[e.Camera]++
		}
	}
	for _, camera := range t.Cameras() {
		if t.LastHeard(camera).Before(start) {
			continue
		}
		from := start
		for _, gap := range t.Unrecorded(camera, start, end) {
			from = gap.To
		}
		watched := end.Sub(from) - t.Missed(camera, from, end)
		for _, gap := range t.Gaps(camera, from, end) {
			watched -= gap.To.Sub(gap.From)
		}
		card := Scorecard{
			Camera: camera, Events: events[camera], EventsADay: float64(events[camera]) / max(watched.Hours()/24, 1),
			HoursWatched: max(watched.Hours(), 0), Hours: end.Sub(from).Hours(), Learning: []string{"everything"},
		}
		for _, span := range t.Proofs.Of(camera) {
			card.Normal, card.Always = span.Normal, span.Always
			if span.Learning != nil || span.Judged {
				card.Learning = append([]string{}, span.Learning...)
			}
		}
		cards = append(cards, card)
	}
	return cards
}

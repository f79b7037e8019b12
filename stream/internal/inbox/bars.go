package inbox

import "time"

// A Bar sums up a camera's events in one step of a span of time.
type Bar struct {
	// Step counts from 0.
	Step  int `json:"step"`
	Count int `json:"count"`
	// EventID and Score are of the one with the highest score.
	EventID string  `json:"event_id"`
	Score   float32 `json:"score"`
}

// Bars divides a filter's time into steps, and returns those that have events.
func (t *Timeline) Bars(f Filter, steps int) []Bar {
	t.mu.Lock()
	defer t.mu.Unlock()
	all, length := make([]Bar, steps), f.Until.Sub(f.Since)/time.Duration(steps)+1
	for _, of := range t.events {
		if !t.picks(f, of) {
			continue
		}
		e := of.event()
		bar := &all[min(int(e.StartedAt.Sub(f.Since)/length), steps-1)]
		bar.Count++
		if e.Score >= bar.Score {
			bar.EventID, bar.Score = e.EventID, e.Score
		}
	}
	bars := []Bar{}
	for step, bar := range all {
		bar.Step = step
		if bar.Count > 0 {
			bars = append(bars, bar)
		}
	}
	return bars
}

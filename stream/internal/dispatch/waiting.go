package dispatch

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/gravity"
	"github.com/oddcam/oddcam/stream/internal/inbox"
)

const (
	// More than floodFrom events that have waited for staleAfter go as one summary.
	staleAfter = 2 * time.Minute
	floodFrom  = 3
	// So do more than mostWaiting events, or notices, however new they are.
	mostWaiting = 30
	// A summary or a digest lists so many events, and has so many pictures.
	listedEvents   = 10
	listedPictures = 4
	// mostNoticeText bounds that of notices that have been joined.
	mostNoticeText = 32 << 10
)

// An item waits to be sent. It is a notice, with words of its own, or else of events.
type item struct {
	ID     string     `json:"id"`
	Type   alert.Type `json:"type"`
	Queued time.Time  `json:"queued"`
	Title  string     `json:"title,omitempty"`
	Text   string     `json:"text,omitempty"`
	// Camera names the one whose present picture goes with a notice, if any.
	Camera string `json:"camera,omitempty"`
	// Message is the one that caused it, if a single one did.
	Message *alert.Message `json:"message,omitempty"`
	// Events are the rarest of the Count that it stands for. HeldBack of those were in a cool-down.
	Events   []alert.Anomaly `json:"events,omitempty"`
	Count    int             `json:"count,omitempty"`
	HeldBack int             `json:"held_back,omitempty"`

	// IsUpdate says that it only brings a better picture, and stands for no event.
	IsUpdate bool `json:"is_update,omitempty"`
	// Refusals counts the receiver's. Passed says that it has taken another item since the
	// last, and Rejections how often it has then refused this one outright.
	Refusals   int  `json:"refusals,omitempty"`
	Passed     bool `json:"passed,omitempty"`
	Rejections int  `json:"rejections,omitempty"`
}

func (i item) isNotice() bool { return i.Title != "" }

// subject is the same for notices that make sense only in their order.
func (i item) subject() string {
	if i.Message != nil && i.isNotice() {
		return i.Message.Camera()
	} else if i.isNotice() {
		return string(i.Type)
	}
	return i.ID
}

// queue adds an item, and keeps what waits within bounds.
func (s *state) queue(i item) {
	i.ID = uuid.NewString()
	if i.Queued.IsZero() {
		i.Queued = time.Now()
	}
	s.Waiting = append(s.Waiting, i)
	notices, events := s.split()
	if len(notices) > mostWaiting {
		s.Waiting = slices.Concat(events, []item{joinNotices(notices)})
	} else if len(events) > mostWaiting {
		s.Waiting = slices.Concat(notices, []item{joinEvents(events)})
	}
}

// summarise turns a backlog of events into one item.
func (s *state) summarise() {
	notices, events := s.split()
	if len(events) < 2 {
		return
	}
	isStale := time.Since(events[0].Queued).Abs() >= staleAfter
	hasSummary := slices.ContainsFunc(events, item.isSummary)
	if hasSummary || (isStale && len(events) > floodFrom) {
		s.Waiting = append([]item{joinEvents(events)}, notices...)
	}
}

// isSummary reports whether the item stands for events that were each to have had their own.
func (i item) isSummary() bool { return !i.isNotice() && i.Count > i.HeldBack+1 }

func (s *state) split() (notices, events []item) {
	for _, i := range s.Waiting {
		if i.isNotice() {
			notices = append(notices, i)
		} else {
			events = append(events, i)
		}
	}
	return notices, events
}

func joinEvents(items []item) item {
	joined := item{ID: uuid.NewString(), Type: summaryType, Queued: items[0].Queued}
	for _, i := range items {
		if !i.IsUpdate {
			joined.Events = append(joined.Events, i.Events...)
			joined.Count += i.Count
		}
	}
	if joined.Count < 2 { // the rest were updates, which can be spared
		return slices.MaxFunc(items, func(a, b item) int { return a.Count - b.Count })
	}
	joined.Events = rarest(joined.Events)
	return joined
}

// rarest returns the events to list. Arming raises what is usual, so the sort of an event counts before its rarity.
func rarest(events []alert.Anomaly) []alert.Anomaly {
	slices.SortStableFunc(events, func(a, b alert.Anomaly) int {
		return cmp.Or(cmp.Compare(gravity.Of(b).Rank(), gravity.Of(a).Rank()),
			inbox.CompareRarity(&inbox.Event{Anomaly: a}, &inbox.Event{Anomaly: b}))
	})
	return events[:min(len(events), listedEvents)]
}

// joinNotices puts the latest first, since a receiver may cut the text short.
func joinNotices(items []item) item {
	const title = "oddcam: several notices, the latest first"
	var lines []string
	for _, i := range slices.Backward(items) {
		lines = append(lines, strings.TrimPrefix(i.Title+". "+i.Text, title+". "))
	}
	return item{
		ID: uuid.NewString(), Type: summaryType, Queued: items[0].Queued, Title: title,
		Text: shortened(strings.Join(lines, "\n"), mostNoticeText),
	}
}

// shortened returns at most so many bytes of a text.
func shortened(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most-len("…")], "") + "…"
}

// next returns the index of the item to try. One that the receiver refuses lets the others go first.
func (s *state) next() int {
	best, seen := 0, map[string]bool{}
	for at, i := range s.Waiting {
		if !seen[i.subject()] && i.Refusals < s.Waiting[best].Refusals {
			best = at
		}
		seen[i.subject()] = true
	}
	return best
}

package inbox

import (
	"cmp"
	"errors"
	"slices"
)

// ErrNoCursor means that the event after which a page was to start is no longer kept.
var ErrNoCursor = errors.New("the event that this page starts after is no longer kept")

// A Query asks for one page of the events that pass a filter.
type Query struct {
	Filter
	// ByRarity puts the rarest first, in place of the newest.
	ByRarity bool
	// Grouped lists only the first of each group.
	Grouped bool
	// After is the ID of the event before the page, or empty for the first page.
	After string
	Limit int
}

// A Page is some events in their order.
type Page struct {
	Events []Listed `json:"events"`
	// Offset counts those before the page, and Total all.
	Offset int `json:"offset"`
	Total  int `json:"total"`
	// Previous and Next are the values of After for the pages on either side, if there are any.
	Previous *string `json:"previous,omitempty"`
	Next     *string `json:"next,omitempty"`
}

// A Listed event may stand for its group.
type Listed struct {
	Event
	// Group is the ID of the first of its repeats, and GroupSize counts those that it stands for.
	Group     string `json:"group"`
	GroupSize int    `json:"group_size"`
	// Unseen counts those of them that are new.
	Unseen int `json:"unseen"`
}

func newestFirst(a, b *entry) int {
	if order := b.event().StartedAt.Compare(a.event().StartedAt); order != 0 {
		return order
	}
	return cmp.Compare(b.serial, a.serial)
}

func rarestFirst(a, b *entry) int {
	return cmp.Or(CompareRarity(a.event(), b.event()), newestFirst(a, b))
}

// CompareRarity orders events by how long their cameras had not seen as much, and then by score.
func CompareRarity(a, b *Event) int {
	return cmp.Or(cmp.Compare(b.Reason.UnseenSeconds, a.Reason.UnseenSeconds), cmp.Compare(b.Score, a.Score))
}

// Page answers a query. An event that arrives between two pages shifts neither.
func (t *Timeline) Page(q Query) (Page, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	order := newestFirst
	if q.ByRarity {
		order = rarestFirst
	}
	var picked []*entry
	for _, e := range slices.Backward(t.events) {
		if t.picks(q.Filter, e) {
			picked = append(picked, e)
		}
	}
	slices.SortFunc(picked, order)
	row := func(e *entry) string {
		if q.Grouped {
			return e.group
		}
		return e.event().EventID
	}
	type tally struct{ all, unseen int }
	rows := map[string]tally{}
	picked = slices.DeleteFunc(picked, func(e *entry) bool {
		count := rows[row(e)]
		count.all++
		if !t.notes[e.event().EventID].seen {
			count.unseen++
		}
		rows[row(e)] = count
		return count.all > 1
	})

	page := Page{Events: []Listed{}, Total: len(picked)}
	if q.After != "" {
		cursor := t.byID[q.After]
		if cursor == nil {
			return page, ErrNoCursor
		}
		at, found := slices.BinarySearchFunc(picked, cursor, order)
		page.Offset = at
		if found {
			page.Offset++
		}
	}
	end := min(page.Offset+q.Limit, len(picked))
	for _, e := range picked[page.Offset:end] {
		page.Events = append(page.Events, Listed{t.view(e), e.group, rows[row(e)].all, rows[row(e)].unseen})
	}
	if page.Offset > q.Limit {
		page.Previous = new(picked[page.Offset-q.Limit-1].event().EventID)
	} else if q.After != "" {
		page.Previous = new("")
	}
	if end < len(picked) {
		page.Next = new(picked[end-1].event().EventID)
	}
	return page, nil
}

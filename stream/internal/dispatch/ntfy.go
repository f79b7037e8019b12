package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/oddcam/oddcam/stream/notify"
)

// ntfyText is the most that ntfy takes as a message, in bytes.
const ntfyText = 4000

// picturePauses says, by ntfy's codes for refusing an attachment, how long to send none. It
// counts a message against the day's quota even so.
var picturePauses = map[int]time.Duration{
	40014: 365 * 24 * time.Hour, // it takes none
	41301: 6 * time.Hour,        // this one is too large, or its room is full
	42905: 6 * time.Hour,        // the day's bandwidth is used up
}

// quotaUsedUp is ntfy's code for that of the day's messages. It may ban whoever keeps trying.
const quotaUsedUp = 42908

// untilQuota returns how long to wait for a new one. That comes at midnight in UTC, unless the
// server is set otherwise or its owner raises the limit.
func untilQuota() time.Duration {
	midnight := time.Now().Truncate(24 * time.Hour).Add(24*time.Hour + time.Minute)
	return min(time.Until(midnight), time.Hour)
}

// An ntfy is the channel to one topic.
type ntfy struct{ picturesFrom time.Time }

// send puts its words in the query, where any character stays text.
func (c *ntfy) send(ctx context.Context, n notify.Notifier, what Notification) error {
	text := shortened(what.Text, ntfyText)
	query := url.Values{"title": {what.Title}}
	if what.Link != "" {
		query.Set("click", what.Link)
	}
	if m := what.Message; m != nil && m.Anomaly != nil {
		query.Set("sid", m.Anomaly.EventID) // a later one takes its place on the phone
	}
	if what.IsUpdate || what.Quiet {
		query.Set("priority", "low")
	} else if what.Urgent {
		query.Set("priority", "high")
	}
	if len(what.Actions) > 0 {
		query.Set("actions", ntfyActions(what.Actions))
	}
	if len(what.Pictures) > 0 && !time.Now().Before(c.picturesFrom) {
		withPicture := maps.Clone(query)
		withPicture.Set("message", text)
		withPicture.Set("filename", "snapshot.jpg")
		err := post(ctx, n, withPicture, http.Header{}, Small(what.Pictures[0]))
		answer, answered := errors.AsType[refusal](err)
		pause, isOfPicture := picturePauses[answer.code]
		// A proxy may refuse a picture too, with no code. The words still matter.
		if !answered || (!isOfPicture && (answer.temporary || answer.code != 0)) {
			return err
		}
		c.picturesFrom = time.Now().Add(pause)
	}
	if what.IsUpdate {
		return nil
	}
	return post(ctx, n, query, http.Header{}, []byte(text))
}

func ntfyActions(actions []Action) string {
	var buttons []map[string]any
	for _, a := range actions {
		buttons = append(buttons, map[string]any{
			"action": "http", "method": http.MethodPost, "label": a.Label, "url": a.URL, "body": a.Body,
		})
	}
	text, _ := json.Marshal(buttons)
	return string(text)
}

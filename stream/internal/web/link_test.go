package web

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
)

func TestALinkToAnArrivalShowsBeforeAndAfter(t *testing.T) {
	pageOf := func(kind string) string {
		var event inbox.Event
		event.Reason.Kind, event.Evidence = kind, alert.Evidence{Snapshot: "s.jpg", Usual: "u.jpg"}
		var page strings.Builder
		require.NoError(t, linkPages.ExecuteTemplate(&page, "event", linkedEvent{Event: event}))
		return page.String()
	}
	require.Regexp(t, `(?s)Before.*src="usual".*After.*src="snapshot"`, pageOf("stays_too_long"))
	require.NotContains(t, pageOf("too_fast"), "Before")
}

package analyse

import (
	"fmt"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

// Reason says what is unusual about an event, and how rare that is.
func Reason(e detect.Event) alert.Reason {
	r := alert.Reason{Kind: string(e.Cause), Text: causeText(e), UnseenSeconds: int64(e.UnseenFor / time.Second)}
	// A claim of less than two hours would make the event sound common.
	if e.UnseenFor >= 2*time.Hour {
		r.Text += fmt.Sprintf(", not seen in %s of watching", hoursOrDays(e.UnseenFor))
	}
	if e.Wanted {
		r.Text += ", like one that you asked to be told of"
	}
	return r
}

func causeText(e detect.Event) string {
	switch e.Cause {
	case detect.WrongDirection:
		return "moving against the usual direction here"
	case detect.UnusualPlace:
		return "movement where there is usually none"
	case detect.UnusualShape:
		return "something of an unfamiliar size or shape for this place"
	case detect.StaysTooLong:
		return "something has arrived and stayed" + forSpan(e.Dwell)
	case detect.Gone:
		return "something that is usually here has been gone" + forSpan(e.Dwell)
	case detect.CrowdScatter:
		return fmt.Sprintf("a crowd is scattering, at %.1f× the usual speed", e.SpeedRatio)
	case detect.UnusualScene:
		return "the place looks as it seldom has"
	case detect.Armed:
		if e.Blinded {
			return "the camera was covered, turned away or dazzled while armed"
		}
		return "movement while armed"
	case detect.UnusualTime:
		return "activity at an hour that is usually quiet"
	}
	return fmt.Sprintf("%.1f× the usual speed here", e.SpeedRatio)
}

// forSpan says how long a change has lasted, in the largest unit of which there are two.
func forSpan(d time.Duration) string {
	switch {
	case d >= 2*time.Hour:
		return " for " + hoursOrDays(d)
	case d >= 2*time.Minute:
		return fmt.Sprintf(" for %.0f minutes", d.Minutes())
	case d >= 2*time.Second:
		return fmt.Sprintf(" for %.0f seconds", d.Seconds())
	}
	return ""
}

// hoursOrDays rounds two hours or more down, so that it never claims too much.
func hoursOrDays(d time.Duration) string {
	hours := int(d.Hours())
	if hours < 48 {
		return fmt.Sprintf("%d hours", hours)
	}
	return fmt.Sprintf("%d days", hours/24)
}

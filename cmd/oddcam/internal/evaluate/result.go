package evaluate

import (
	"fmt"
	"strings"

	"github.com/oddcam/oddcam/model/eval"
	"github.com/oddcam/oddcam/stream/alert"
)

// A Result pools all the test clips.
type Result struct {
	Frames int     `json:"frames"`
	AUC    float64 `json:"auc"`
	EER    float64 `json:"eer"`
	// Pixel is nil without masks.
	Pixel *PixelResult `json:"pixel_level,omitempty"`
	// An anomaly is caught if an event shares a frame with it. An event that
	// shares none with any is false.
	Anomalies   int          `json:"anomalies"`
	Caught      int          `json:"events_caught"`
	FalseEvents int          `json:"false_events"`
	Clips       []ClipResult `json:"clips"`

	name     string
	labelled bool
	roc      eval.ROC
}

// A PixelResult is of the frames that have masks. AUC and EER are by the 40% criterion.
type PixelResult struct {
	Frames int     `json:"frames"`
	AUC    float64 `json:"auc"`
	EER    float64 `json:"eer"`
	RBDC   float64 `json:"rbdc"`
	TBDC   float64 `json:"tbdc"`
}

// A ClipResult counts the events of one clip.
type ClipResult struct {
	Clip        string `json:"clip"`
	Anomalies   int    `json:"anomalies"`
	Caught      int    `json:"events_caught"`
	FalseEvents int    `json:"false_events"`

	labelled eval.Spans
	scores   []float32
	events   []event
}

type event struct {
	alert.Anomaly
	Snapshot []byte
}

func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "frame level   AUC %.4f, EER %.1f%%, over %d frames of %d clips\n", r.AUC, 100*r.EER, r.Frames, len(r.Clips))
	if p := r.Pixel; p != nil {
		fmt.Fprintf(&text, "pixel level   AUC %.4f, EER %.1f%%, over %d frames with masks\n", p.AUC, 100*p.EER, p.Frames)
		fmt.Fprintf(&text, "regions       RBDC %.4f, TBDC %.4f\n", p.RBDC, p.TBDC)
	}
	fmt.Fprintf(&text, "events caught %d of %d\nfalse events  %d", r.Caught, r.Anomalies, r.FalseEvents)
	return text.String()
}

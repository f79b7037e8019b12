package evaluate

import (
	"fmt"
	"strings"

	"github.com/oddcam/oddcam/cmd/internal/eval"
)

// A Result pools all the test clips.
type Result struct {
	Frames int     `json:"frames"`
	AUC    float64 `json:"auc"`
	EER    float64 `json:"eer"`
	// MacroAUC is the mean AUC of the MacroClips that have one.
	MacroAUC   *float64 `json:"macro_auc"`
	MacroClips int      `json:"macro_clips"`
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
	// dated says that the events have the times of their recording.
	dated  bool
	damage error
	roc    eval.ROC
}

// A PixelResult is of the frames that have masks. AUC and EER are by the 40% criterion.
type PixelResult struct {
	Frames int     `json:"frames"`
	AUC    float64 `json:"auc"`
	EER    float64 `json:"eer"`
	RBDC   float64 `json:"rbdc"`
	TBDC   float64 `json:"tbdc"`
	// RBDC and TBDC take the running best, and these the trapezoid rule.
	TrapezoidRBDC float64 `json:"rbdc_trapezoid"`
	TrapezoidTBDC float64 `json:"tbdc_trapezoid"`
}

func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "frame level   AUC %.4f, EER %.1f%%, over %d frames of %d clips\n", r.AUC, 100*r.EER,
		r.Frames, len(r.Clips))
	if r.MacroAUC != nil {
		fmt.Fprintf(&text, "macro         AUC %.4f, over the %d clips that have frames of both kinds\n",
			*r.MacroAUC, r.MacroClips)
	}
	if p := r.Pixel; p != nil {
		fmt.Fprintf(&text, "pixel level   AUC %.4f, EER %.1f%%, over %d frames with masks\n", p.AUC, 100*p.EER, p.Frames)
		fmt.Fprintf(&text, "regions       RBDC %.4f, TBDC %.4f; by trapezoids %.4f and %.4f\n", p.RBDC, p.TBDC,
			p.TrapezoidRBDC, p.TrapezoidTBDC)
	}
	fmt.Fprintf(&text, "events caught %d of %d\nfalse events  %d", r.Caught, r.Anomalies, r.FalseEvents)
	for _, c := range r.Clips {
		if c.AUC != nil {
			fmt.Fprintf(&text, "\nclip          AUC %.4f  %s", *c.AUC, c.Clip)
		}
	}
	return text.String()
}

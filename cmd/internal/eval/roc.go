// Package eval measures a detector against labelled video, by the frame-level
// and pixel-level criteria of the UCSD data set (Mahadevan, Li, Bhalodia and
// Vasconcelos, CVPR 2010), by regions and tracks, and by events.
package eval

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// Trials pools the scores of frames with whether each was anomalous.
type Trials struct {
	scores    []float64
	anomalous []bool
}

// Add records one frame.
func (t *Trials) Add(score float64, anomalous bool) {
	t.scores, t.anomalous = append(t.scores, score), append(t.anomalous, anomalous)
}

// Len returns the number of frames.
func (t *Trials) Len() int { return len(t.scores) }

// An ROC is a receiver operating characteristic.
type ROC struct {
	// TPR and FPR are the true and false positive rates, as the threshold falls.
	TPR, FPR []float64
}

// ROC returns the curve, which needs frames of both kinds.
func (t *Trials) ROC() (ROC, error) {
	if !slices.Contains(t.anomalous, true) || !slices.Contains(t.anomalous, false) {
		return ROC{}, errors.New("the labels must leave both normal and anomalous frames")
	}
	stat.SortWeightedLabeled(t.scores, t.anomalous, nil)
	tpr, fpr, _ := stat.ROC(nil, t.scores, t.anomalous, nil)
	return ROC{tpr, fpr}, nil
}

// AUC returns the area under the curve.
func (r ROC) AUC() float64 { return integrate.Trapezoidal(r.FPR, r.TPR) }

// EER returns the equal error rate: the false positive rate where it equals the
// share of anomalous frames that are missed.
func (r ROC) EER() float64 {
	excess := func(i int) float64 { return r.FPR[i] - (1 - r.TPR[i]) }
	i := 1
	for i < len(r.FPR)-1 && excess(i) < 0 {
		i++
	}
	along := -excess(i-1) / (excess(i) - excess(i-1))
	return r.FPR[i-1] + along*(r.FPR[i]-r.FPR[i-1])
}

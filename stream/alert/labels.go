package alert

import (
	"slices"
	"strings"
)

// groups stand for several of COCO's names, in a filter.
var groups = map[string][]string{
	"vehicle": {"bicycle", "car", "motorcycle", "airplane", "bus", "train", "truck", "boat"},
	"animal":  {"bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"},
}

var smallAnimals = []string{"bird", "cat", "dog"}

// HasLabel reports whether some labels have a name, or one of the group "vehicle" or "animal". Case does not matter.
func HasLabel(labels []string, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(labels, func(label string) bool {
		label = strings.ToLower(label)
		return label == name || slices.Contains(groups[name], label)
	})
}

// IsSmallAnimal reports whether the event is surely of one, and of nothing else. A fox may be called a
// sheep too.
func (a Anomaly) IsSmallAnimal() bool {
	isOther := func(label string) bool { return !slices.Contains(groups["animal"], label) }
	return len(a.Labels) > 0 && slices.Contains(smallAnimals, a.Labels[0]) && !slices.ContainsFunc(a.Labels, isOther)
}

// AddLabels gives the event those that it lacks, a person first, and has its reason say what it is.
func (a *Anomaly) AddLabels(labels ...string) {
	rest, isPlain := strings.CutPrefix(a.Reason.Text, a.opening())
	a.Labels = slices.Clone(a.Labels)
	for _, label := range labels {
		switch {
		case slices.Contains(a.Labels, label):
		case label == "person":
			a.Labels = slices.Insert(a.Labels, 0, label)
		default:
			a.Labels = append(a.Labels, label)
		}
	}
	if isPlain {
		a.Reason.Text = a.opening() + rest
	}
}

// wordings has how the text of some kinds starts: with no label, and after one.
var wordings = map[string][2]string{
	"armed":          {"movement while armed", ", while armed"},
	"moved":          {"something came through", " came through"},
	"stays_too_long": {"something has arrived and stayed", " has stood here"},
}

// opening returns the start of the reason's text.
func (a Anomaly) opening() string {
	wording, ok := wordings[a.Reason.Kind]
	if !ok {
		wording[1] = ": "
	}
	if len(a.Labels) == 0 {
		return wording[0]
	}
	article := "a "
	if strings.IndexAny(a.Labels[0], "aeiou") == 0 {
		article = "an "
	}
	return article + a.Labels[0] + wording[1]
}

// Summary returns the reason's text, with all the labels if there is more than the one that it has.
func (a Anomaly) Summary() string {
	if len(a.Labels) < 2 {
		return a.Reason.Text
	}
	return a.Reason.Text + " (" + strings.Join(a.Labels, ", ") + ")"
}

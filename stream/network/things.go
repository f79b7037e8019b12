package network

import (
	"cmp"
	"image"
	"slices"

	"github.com/oddcam/oddcam/model/detect"
)

// labels has those of COCO's classes that a camera's owner has use for, by their index. The network
// finds the others, such as trains and potted plants, in any yard.
var labels = map[int]string{
	0: "person", 1: "bicycle", 2: "car", 3: "motorcycle", 5: "bus", 7: "truck",
	14: "bird", 15: "cat", 16: "dog", 17: "horse", 18: "sheep", 19: "cow", 21: "bear",
	24: "backpack", 26: "handbag", 28: "suitcase",
}

const (
	// A row of the network's output has a box's middle and size as fractions, its objectness, and each class's score.
	rowLength, firstScore = 85, 5
	leastScore            = 0.3
	// The classes of animals lie between these. One that is over upright times as tall as it is wide may be a person.
	firstAnimal, lastAnimal, upright = 14, 23, 1.6
)

// thingsOf reads the rows of output for a square of some side. Where boxes of one label overlap, the best
// stands for all.
func thingsOf(rows []float32, side int) (things []detect.Thing) {
	var all []detect.Thing
	for row := range slices.Chunk(rows, rowLength) {
		scores := row[firstScore:]
		class := slices.Index(scores, slices.Max(scores))
		isDoubtful := class >= firstAnimal && class <= lastAnimal && row[3] > upright*row[2]
		if class < 0 || scores[class] < leastScore || labels[class] == "" || isDoubtful {
			continue
		}
		at := func(fraction float32) int { return int(fraction * float32(side)) }
		box := image.Rect(at(row[0]-row[2]/2), at(row[1]-row[3]/2), at(row[0]+row[2]/2), at(row[1]+row[3]/2))
		all = append(all, detect.Thing{Label: labels[class], Score: scores[class], Box: box})
	}
	slices.SortStableFunc(all, func(a, b detect.Thing) int { return cmp.Compare(b.Score, a.Score) })
	for _, t := range all {
		middle := t.Box.Min.Add(t.Box.Max).Div(2)
		isSame := func(better detect.Thing) bool { return better.Label == t.Label && middle.In(better.Box) }
		if !slices.ContainsFunc(things, isSame) {
			things = append(things, t)
		}
	}
	return things
}

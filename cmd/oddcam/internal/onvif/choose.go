package onvif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// ByInput groups streams by their lens or channel, and keeps their order.
func ByInput(streams []Stream) (groups [][]Stream) {
	for _, s := range streams {
		i := slices.IndexFunc(groups, func(group []Stream) bool { return group[0].Input == s.Input })
		if i < 0 {
			groups = append(groups, []Stream{s})
		} else {
			groups[i] = append(groups[i], s)
		}
	}
	return groups
}

// Choose takes the smallest of an input's streams that is large enough to judge and, if that is another, the
// largest for evidence. Only H.264 and H.265 make clips, so the others serve only where there is nothing else.
func Choose(streams []Stream) (source, evidence Stream) {
	sortBySize(streams)
	copyable := slices.DeleteFunc(slices.Clone(streams), func(s Stream) bool {
		return s.Encoding != "" && !strings.Contains(s.Encoding, "26")
	})
	if len(copyable) > 0 {
		streams = copyable
	}
	largest := len(streams) - 1
	small := slices.IndexFunc(streams, func(s Stream) bool { return s.Pixels >= detect.WorkingPixels })
	if small < 0 {
		small = largest
	}
	if small != largest && len(copyable) > 0 {
		evidence = streams[largest]
	}
	return streams[small], evidence
}

// sortBySize puts the smallest first. Devices list their largest first, so a stream that gives no
// size is taken to come just under the one before.
func sortBySize(streams []Stream) {
	before := capture.MaxPixels
	for i := range streams {
		streams[i].Pixels = cmp.Or(streams[i].Pixels, before)
		before = streams[i].Pixels
	}
	slices.Reverse(streams)
	slices.SortStableFunc(streams, func(a, b Stream) int { return cmp.Compare(a.Pixels, b.Pixels) })
}

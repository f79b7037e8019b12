package scan

import (
	"context"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// findPassages lists each time that something went through the region. That is what a camera would
// have told of, if it had been armed there.
func (s *scanner) findPassages(ctx context.Context) (moments []*Moment, err error) {
	var parts []*part
	for _, c := range s.cameras {
		parts = append(parts, slices.DeleteFunc(s.divide(c), func(p *part) bool { return !s.Limits.admit(p.from, p.to) })...)
	}
	settings := detect.DefaultSettings()
	settings.Ignore = s.Settings.Ignore
	settings.Zones = []detect.Zone{{Name: "region", Polygon: s.Region.Polygon, Armed: true}}
	err = s.replayAll(ctx, parts, func(*camera) pipeline.Config {
		return pipeline.Config{Settings: settings, Network: s.Network}
	})
	for p, found := range s.findingsOf(parts, &err) {
		for _, m := range found.Events {
			const onePassage = 2 * time.Second // where two parts meet
			last := len(moments) - 1
			if last >= 0 && m.Start.Before(p.from.Add(onePassage)) && moments[last].isWithin(onePassage, m) {
				moments[last].extend(m)
			} else {
				moments = append(moments, m)
			}
		}
	}
	return moments, err
}

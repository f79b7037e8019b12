package standard

import (
	"fmt"
	"maps"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue/coarse"
	"github.com/oddcam/oddcam/model/detect/internal/cue/dwell"
	"github.com/oddcam/oddcam/model/detect/internal/cue/hours"
	"github.com/oddcam/oddcam/model/detect/internal/cue/motion"
	"github.com/oddcam/oddcam/model/detect/internal/cue/scene"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// MemorySection is the name of the memory's.
const MemorySection = "memory"

// An upgrade moves what the cues of a view knew, each in its own way, into one memory.
type upgrade struct {
	grid     core.Grid
	sections map[string][]byte
	memory   *memory.Memory
	accounts map[string]*memory.Account
}

func newUpgrade(grid core.Grid, r Recipe, sections map[string][]byte) *upgrade {
	u := &upgrade{grid, sections, memory.New(grid, r.Memory()), map[string]*memory.Account{}}
	cues, _ := New(grid, make([]bool, grid.Cells()), r)
	for _, c := range cues {
		if spec := c.Spec(); len(spec.Measures) > 0 {
			u.accounts[spec.Name] = u.memory.Open(spec.Name, spec.Measures)
		}
	}
	return u
}

// Format1 is what the cues had learned in a model of that format, which had no sections.
type Format1 struct {
	Patience []time.Duration
	Norm     *motion.Baseline
	Takes    []*flow.Segment
	Seen     int64
	Watched  time.Duration
}

// Sections returns those of today. The cues that it did not have start empty.
func (old Format1) Sections(grid core.Grid) (map[string][]byte, error) {
	if old.Norm != nil {
		old.Norm.DropStays()
	}
	u := newUpgrade(grid, Recipe{}, map[string][]byte{
		motion.Name: motion.Saved{Baseline: old.Norm, Segments: old.Takes, Seen: old.Seen, Watched: old.Watched}.Section(),
	})
	u.memory.InheritFootage(old.Watched)
	err := dwell.Upgrade(grid, section.Encode(1, old.Patience), u.accounts[dwell.Name])
	u.sections[MemorySection] = u.memory.Save()
	return u.sections, err
}

// UpgradeFormat2 returns the sections of today for those of one view in a model of format 2.
func UpgradeFormat2(grid core.Grid, r Recipe, old map[string][]byte) (map[string][]byte, error) {
	u := newUpgrade(grid, r, map[string][]byte{})
	maps.Copy(u.sections, old)
	for _, name := range []string{motion.Name, scene.Name, coarse.Name, hours.Name, dwell.Name} {
		data, record := old[name], old[name+"-record"]
		delete(u.sections, name)
		delete(u.sections, name+"-record")
		if data == nil || u.accounts[name] == nil {
			continue
		}
		level, err := u.cue(name, data)
		if err == nil && level > 0 && record != nil {
			err = u.accounts[name].InheritRecord(record, level)
		}
		if err != nil {
			return nil, fmt.Errorf("section %q: %w", name, err)
		}
	}
	u.sections[MemorySection] = u.memory.Save()
	return u.sections, nil
}

// cue upgrades the section of one. It returns what a strength of 1 was in its record of peaks,
// or zero if those are not of what it measures now.
func (u *upgrade) cue(name string, data []byte) (level float32, err error) {
	account := u.accounts[name]
	switch name {
	case motion.Name:
		var footage time.Duration
		u.sections[name], footage, level, err = motion.Upgrade(u.grid, data, account)
		u.memory.InheritFootage(footage)
	case scene.Name:
		c := scene.New(u.grid, make([]bool, u.grid.Cells()), scene.DefaultMethod())
		err = c.Upgrade(data, u.memory.Footage(), account)
		u.sections[name] = c.Save()
	case coarse.Name:
		level, err = 1, coarse.Upgrade(u.grid, data, account)
	case hours.Name:
		level, err = hours.Upgrade(u.grid, data, account)
	case dwell.Name:
		err = dwell.Upgrade(u.grid, data, account)
	}
	return level, err
}

// UpgradeMark returns the verdict that an example of format 1 or 2 amounts to, given what the
// cues kept for it and the cells where something stayed. It takes what that replaces out of kept.
func UpgradeMark(grid core.Grid, kept map[string][]byte, stayed map[int]bool) (v memory.Verdict) {
	coarse.UpgradeMark(grid, kept[coarse.Name], &v)
	hours.UpgradeMark(grid, kept[hours.Name], &v)
	dwell.UpgradeMark(grid, stayed, &v)
	delete(kept, coarse.Name)
	delete(kept, hours.Name)
	return v
}

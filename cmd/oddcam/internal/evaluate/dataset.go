// Package evaluate scores the pipeline on a labelled data set.
package evaluate

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/stream/archive"
)

// A Dataset is some labelled clips, and perhaps some to train on.
type Dataset struct {
	Scenes     []Scene
	LabelsPath string

	name   string
	labels eval.Labels
	masks  func(archive.Clip) maskSequence
}

// Beside makes a data set of any clips. With no path to their labels it takes
// those in the first clip's folder, if there are any that name a clip.
func Beside(clips []archive.Clip, labelsPath string) (*Dataset, error) {
	d := &Dataset{Scenes: []Scene{{Test: clips}}, name: clips[0].Name, masks: masksBeside}
	if len(clips) > 1 {
		d.name = fmt.Sprintf("%d clips", len(clips))
	}
	if labelsPath != "" {
		if err := d.useLabels(labelsPath); err != nil {
			return nil, err
		}
		return d, d.checkNames()
	}
	err := d.findLabels(filepath.Dir(clips[0].Path))
	if d.checkNames() != nil {
		d.labels = nil
	}
	return d, err
}

func (d *Dataset) tests() (clips []archive.Clip) {
	for _, scene := range d.Scenes {
		clips = append(clips, scene.Test...)
	}
	return clips
}

func (d *Dataset) checkNames() error {
	tests := d.tests()
	if !slices.ContainsFunc(tests, func(c archive.Clip) bool { _, ok := d.anomalies(c); return ok }) {
		return fmt.Errorf("%s: names none of the clips, such as %q", d.LabelsPath, tests[0].Name)
	}
	return nil
}

// strayLabels returns the labelled names that are those of no clip.
func (d *Dataset) strayLabels() []string {
	stray := maps.Clone(d.labels)
	for _, clip := range d.tests() {
		delete(stray, strings.ToLower(clip.Name))
		delete(stray, strings.ToLower(filepath.Base(clip.Path)))
	}
	return slices.Sorted(maps.Keys(stray))
}

// anomalies looks a clip up by its name, with or without its extension.
func (d *Dataset) anomalies(clip archive.Clip) (eval.Spans, bool) {
	if spans, ok := d.labels.Of(clip.Name); ok {
		return spans, true
	}
	return d.labels.Of(filepath.Base(clip.Path))
}

func (d *Dataset) useLabels(path string) (err error) {
	d.LabelsPath = path
	d.labels, err = readLabels(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if d.labels == nil {
		return fmt.Errorf("%s: the name of a labels file ends in .csv, .tsv or .m", path)
	}
	return nil
}

// findLabels reads the one file of labels in the first folder that has any. It passes over
// other tables, such as scores that were saved there, unless their names say labels.
func (d *Dataset) findLabels(dirs ...string) error {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			switch labels, err := readLabels(path); {
			case errors.Is(err, eval.ErrNotLabels) && !strings.Contains(strings.ToLower(entry.Name()), "label"):
			case err != nil:
				return fmt.Errorf("%s: %w", path, err)
			case labels != nil && d.labels != nil:
				return fmt.Errorf("%s and %s both hold labels: keep one, or name one with --labels", d.LabelsPath, path)
			case labels != nil:
				d.labels, d.LabelsPath = labels, path
			}
		}
		if d.labels != nil {
			break
		}
	}
	return nil
}

// readLabels returns nil for a file whose name is not that of labels.
func readLabels(path string) (eval.Labels, error) {
	read := eval.ReadCSV
	switch name := strings.ToLower(filepath.Base(path)); {
	case strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~"):
		return nil, nil
	case strings.HasSuffix(name, ".m"):
		read = eval.ReadUCSD
	case !strings.HasSuffix(name, ".csv") && !strings.HasSuffix(name, ".tsv"):
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return read(file)
}

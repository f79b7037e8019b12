// Package evaluate scores the pipeline on a labelled data set in UCSD's layout.
package evaluate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oddcam/oddcam/model/eval"
	"github.com/oddcam/oddcam/stream/capture"
)

// A Dataset is some labelled clips, and perhaps some to train on.
type Dataset struct {
	// Train is the folder of training clips, if there is one.
	Train      string
	Test       []capture.Clip
	LabelsPath string

	name   string
	labels eval.Labels
}

// Folders returns a data set's Train folder, if it has one, and its Test folder
// or else dir itself.
func Folders(dir string) (train, test string) {
	test = child(dir, "Test")
	if test == "" {
		test = dir
	}
	return child(dir, "Train"), test
}

// child returns the path of the entry of that name in any letter case, if any.
func child(dir, name string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

// Open finds a data set's clips and reads its labels.
func Open(dir string) (*Dataset, error) {
	train, test := Folders(dir)
	if train != "" && test == dir {
		return nil, fmt.Errorf("%s: there is a Train folder, but no Test folder", dir)
	}
	clips, err := capture.FindClips(test)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Train: train, Test: clips, name: dir}
	if err := d.findLabels(test, dir); err != nil {
		return nil, err
	}
	return d, d.checkNames()
}

// Beside makes a data set of any clips. With no path to their labels it takes
// those in the first clip's folder, if there are any that name a clip.
func Beside(clips []capture.Clip, labelsPath string) (_ *Dataset, err error) {
	d := &Dataset{Test: clips, LabelsPath: labelsPath, name: clips[0].Name}
	if len(clips) > 1 {
		d.name = fmt.Sprintf("%d clips", len(clips))
	}
	if labelsPath == "" {
		if d.findLabels(filepath.Dir(clips[0].Path)) != nil || d.checkNames() != nil {
			d.labels = nil
		}
		return d, nil
	}
	if d.labels, err = readLabels(labelsPath); err != nil {
		return nil, fmt.Errorf("%s: %w", labelsPath, err)
	} else if d.labels == nil {
		return nil, fmt.Errorf("%s: the name of a labels file ends in .csv, .tsv or .m", labelsPath)
	}
	return d, d.checkNames()
}

func (d *Dataset) checkNames() error {
	if !slices.ContainsFunc(d.Test, func(c capture.Clip) bool { _, ok := d.anomalies(c); return ok }) {
		return fmt.Errorf("%s: names none of the clips, such as %q", d.LabelsPath, d.Test[0].Name)
	}
	return nil
}

// strayLabels returns the labelled names that are those of no clip.
func (d *Dataset) strayLabels() []string {
	stray := maps.Clone(d.labels)
	for _, clip := range d.Test {
		delete(stray, strings.ToLower(clip.Name))
		delete(stray, strings.ToLower(filepath.Base(clip.Path)))
	}
	return slices.Sorted(maps.Keys(stray))
}

// anomalies looks a clip up by its name, with or without its extension.
func (d *Dataset) anomalies(clip capture.Clip) (eval.Spans, bool) {
	if spans, ok := d.labels.Of(clip.Name); ok {
		return spans, true
	}
	return d.labels.Of(filepath.Base(clip.Path))
}

// findLabels reads the one file of labels in the first folder that has any. It
// passes over other tables, such as scores that were saved there.
func (d *Dataset) findLabels(dirs ...string) error {
	failure := fmt.Errorf("%s: no labels: expected UCSD's .m file or a CSV of clip,first,last", dirs[0])
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			switch labels, err := readLabels(path); {
			case err != nil:
				failure = fmt.Errorf("%s: %w", path, err)
			case labels != nil && d.labels != nil:
				return fmt.Errorf("%s and %s both hold labels: keep one", d.LabelsPath, path)
			case labels != nil:
				d.labels, d.LabelsPath = labels, path
			}
		}
		if d.labels != nil {
			return nil
		}
	}
	return failure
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

var lastNumber = regexp.MustCompile(`(\d+)\D*$`)

// findMasks returns the paths of a clip's masks, by the frame that each is named for.
func findMasks(clip capture.Clip) (map[int]string, error) {
	dir := child(filepath.Dir(clip.Path), clip.Name+"_gt")
	if dir == "" {
		return nil, nil
	}
	paths, err := capture.ListImages(dir)
	if err != nil {
		return nil, err
	}
	masks, offset := map[int]string{}, 0
	for _, path := range paths {
		digits := lastNumber.FindStringSubmatch(filepath.Base(path))
		if digits == nil {
			return nil, fmt.Errorf("%s: a mask must be named for its frame's number", path)
		}
		frame, _ := strconv.Atoi(digits[1])
		if frame == 0 {
			offset = 1 // these count from zero
		}
		masks[frame+offset] = path
	}
	return masks, nil
}

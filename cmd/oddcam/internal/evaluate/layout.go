package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

const knownLayouts = `the known layouts are
  UCSD:         Train/, Test/, and a .m file or a CSV of clip,first,last
  CUHK Avenue:  training_videos/, testing_videos/, and testing_label_mask/N_label.mat
  ShanghaiTech: training/videos/, testing/frames/, and testing/test_frame_mask/NAME.npy`

// A Scene is the clips of one camera, which share a model.
type Scene struct {
	// Name is empty in a data set of one scene.
	Name        string
	Train, Test []archive.Clip
	// FPS, if not 0, is the rate of the test's folders of frames.
	FPS float64
}

// Open finds a data set's clips and labels. A path to labels, if not empty, takes the place of its own.
func Open(ctx context.Context, dir, labelsPath string) (*Dataset, error) {
	d := &Dataset{name: dir, masks: masksBeside}
	var err error
	avenue, shanghai := locate(dir, "testing_videos"), child(child(dir, "testing"), "frames")
	switch {
	case shanghai != "":
		err = d.openShanghaiTech(ctx, dir, shanghai)
	case avenue != "" && child(dir, "Test") == "":
		err = d.openAvenue(dir, avenue)
	default:
		err = d.openUCSD(dir)
	}
	if err != nil {
		return nil, err
	}
	_, test := Folders(dir)
	if labelsPath != "" {
		err = d.useLabels(labelsPath)
	} else if d.labels == nil {
		err = d.findLabels(test, dir)
	}
	if err != nil {
		return nil, err
	}
	if d.labels == nil {
		return nil, fmt.Errorf("%s: no labels; %s", test, knownLayouts)
	}
	return d, d.checkNames()
}

// Folders returns a data set's Train folder, if it has one, and its Test folder
// or else dir itself.
func Folders(dir string) (train, test string) {
	return child(dir, "Train"), cmp.Or(child(dir, "Test"), dir)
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

// locate is child for an entry that may be a folder or two deeper, as archives unpack.
func locate(dir, name string) string {
	for _, pattern := range []string{".", "*", "*/*"} {
		folders, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, folder := range folders {
			if found := child(filepath.Join(dir, folder), name); found != "" {
				return found
			}
		}
	}
	return ""
}

func newScene(train, test string) (s Scene, err error) {
	s.Test, err = capture.FindClips(test)
	if err == nil && train != "" {
		s.Train, err = capture.FindClips(train)
	}
	return s, err
}

func (d *Dataset) openUCSD(dir string) error {
	train, test := Folders(dir)
	if train != "" && test == dir {
		return fmt.Errorf("%s: there is a Train folder, but no Test folder", dir)
	}
	scene, err := newScene(train, test)
	if _, missing := os.Stat(dir); err != nil && missing == nil {
		return fmt.Errorf("%w; %s", err, knownLayouts)
	}
	d.Scenes = []Scene{scene}
	return err
}

// openAvenue takes masks from within dir or from beside it, since they ship in an archive of their own.
func (d *Dataset) openAvenue(dir, test string) error {
	train := locate(dir, "training_videos")
	scene, err := newScene(train, cmp.Or(child(filepath.Dir(cmp.Or(train, test)), "testing_videos"), test))
	d.Scenes = []Scene{scene}
	masks := cmp.Or(locate(dir, "testing_label_mask"),
		child(child(filepath.Join(dir, ".."), "ground_truth_demo"), "testing_label_mask"))
	if err != nil || masks == "" {
		return err
	}
	d.masks = func(clip archive.Clip) maskSequence {
		return matMasks(cmp.Or(child(masks, strings.TrimLeft(clip.Name, "0")+"_label.mat"),
			filepath.Join(masks, clip.Name+"_label.mat")))
	}
	return d.labelEach(masks, d.masks)
}

// openShanghaiTech tells the scenes apart by the start of the clips' names, as in 01_0014.
func (d *Dataset) openShanghaiTech(ctx context.Context, dir, test string) error {
	training := child(dir, "training")
	all, err := newScene(cmp.Or(child(training, "videos"), child(training, "frames")), test)
	if err != nil {
		return err
	}
	sceneOf := func(c archive.Clip) string { return strings.Split(c.Name, "_")[0] }
	for _, clip := range all.Test {
		name := sceneOf(clip)
		if slices.ContainsFunc(d.Scenes, func(s Scene) bool { return s.Name == name }) {
			continue
		}
		own := func(clips []archive.Clip) []archive.Clip {
			return slices.DeleteFunc(slices.Clone(clips), func(c archive.Clip) bool { return sceneOf(c) != name })
		}
		train := own(all.Train)
		d.Scenes = append(d.Scenes, Scene{Name: name, Train: train, Test: own(all.Test), FPS: rateOf(ctx, train)})
	}

	within := func(folder string) func(archive.Clip) maskSequence {
		return func(clip archive.Clip) maskSequence { return npyMasks(filepath.Join(folder, clip.Name+".npy")) }
	}
	pixels, frames := child(filepath.Dir(test), "test_pixel_mask"), child(filepath.Dir(test), "test_frame_mask")
	if pixels != "" {
		d.masks = within(pixels)
	}
	if labels := cmp.Or(frames, pixels); labels != "" {
		return d.labelEach(labels, within(labels))
	}
	return nil
}

// rateOf returns the frame rate of the first of some clips, or else ShanghaiTech's.
func rateOf(ctx context.Context, clips []archive.Clip) float64 {
	decoder := new(capture.Decoder)
	defer decoder.Close()
	for _, clip := range clips {
		for f, err := range decoder.Frames(ctx, capture.SourceOf(clip), capture.Options{}) {
			if err == nil {
				return float64(time.Second) / float64(f.Period)
			}
		}
	}
	return 24
}

// labelEach takes the frames whose masks are not empty for anomalous.
func (d *Dataset) labelEach(folder string, masks func(archive.Clip) maskSequence) error {
	d.LabelsPath, d.labels = folder, eval.Labels{}
	for _, clip := range d.tests() {
		var spans eval.Spans
		for m, err := range masks(clip) {
			switch last := len(spans) - 1; {
			case err != nil:
				return err
			case m.empty:
			case last >= 0 && spans[last].Last == m.frame-1:
				spans[last].Last = m.frame
			default:
				spans = append(spans, eval.Span{First: m.frame, Last: m.frame})
			}
		}
		d.labels[strings.ToLower(clip.Name)] = spans
	}
	return nil
}

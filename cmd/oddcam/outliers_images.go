package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/cmd/internal/blocks"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// The defaults for images are the paper's share of outliers, and its μ.
const blockShare, blockMu = 0.12, 10

func (f *outlierFinder) findBlocks(ctx context.Context, args []string) error {
	var paths, outputs []string
	for _, arg := range args {
		inside, err := archive.ListImages(arg)
		if err != nil {
			inside = []string{arg} // not a folder
		}
		paths = append(paths, inside...)
	}
	if paths == nil {
		return fmt.Errorf("%s: no images in this folder", args[0])
	}
	set := blocks.NewSet()
	for i, path := range paths {
		picture, err := capture.ReadImage(path)
		if err != nil {
			return err
		}
		if err := set.Add(picture); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		output := filepath.Join(f.out, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))+"-outliers")
		if slices.Contains(outputs, output+".png") { // as 001.tif of two clips
			output += fmt.Sprint("-", i+1)
		}
		outputs = append(outputs, output+".png")
	}
	o, paper := &f.options, blocks.PaperOptions()
	o.Atoms, o.Graph = cmp.Or(o.Atoms, paper.Atoms), set.Graph
	f.unless("eta", &o.Eta, paper.Eta)
	f.unless("mu", &o.Mu, blockMu)
	if o.Lambda == 0 {
		f.unless("share", &o.OutlierShare, blockShare)
	}
	if err := os.MkdirAll(f.out, 0o777); err != nil {
		return err
	}
	fit, err := f.fit(ctx, set.Samples)
	if err != nil {
		return err
	}
	for i, output := range outputs {
		if err := checkOutput(output, paths...); err != nil {
			return err
		}
		if err := capture.WritePNG(output, set.Marked(i, &fit.Solution)); err != nil {
			return err
		}
		fmt.Println(output)
	}
	return nil
}

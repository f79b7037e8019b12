// Package blocks does the paper's experiment on pictures: each 8×8 block is a
// sample, and is tied to its neighbours.
package blocks

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
)

// maxBlocks is about 32 megapixels.
const maxBlocks = 500_000

// PaperOptions returns the paper's dictionary size, η and start, for grey levels from 0 to 255.
func PaperOptions() robustdl.Options {
	return robustdl.Options{Atoms: 64, Eta: 3.7, Seeding: robustdl.AnySamples}
}

// A Set is the whole blocks of some pictures, row by row and one picture after another.
type Set struct {
	Samples *core.Matrix
	// Graph joins each block to its eight neighbours.
	Graph *graph.Graph

	pictures []image.Image
	firsts   []int
}

// NewSet returns an empty set.
func NewSet() *Set {
	return &Set{Samples: &core.Matrix{Cols: core.BlockSide * core.BlockSide}, Graph: new(graph.Graph)}
}

func gridOf(picture image.Image) core.Grid {
	size := picture.Bounds().Size().Div(core.BlockSide)
	return core.Grid{Cols: size.X, Rows: size.Y}
}

// Add adds a picture in grey, less what is left over at its right and bottom.
func (s *Set) Add(picture image.Image) error {
	grid := gridOf(picture)
	if grid.Cells() == 0 || s.Samples.Rows+grid.Cells() > maxBlocks {
		return fmt.Errorf("a picture needs one 8×8 block, and all together may have %d", maxBlocks)
	}
	own, err := graph.Blocks(grid, 1, 0)
	if err != nil {
		return err
	}
	first := s.Graph.AddNodes(grid.Cells())
	for _, e := range own.Edges() {
		s.Graph.Connect(first+int(e.From), first+int(e.To), e.Weight)
	}
	grey := image.NewGray(image.Rectangle{Max: grid.Size()})
	draw.Draw(grey, grey.Rect, picture, picture.Bounds().Min, draw.Src)
	for cell := range grid.Cells() {
		block := grid.Bounds(cell)
		for x := block.Min.X; x < block.Max.X; x++ { // column by column, as in the paper
			for y := block.Min.Y; y < block.Max.Y; y++ {
				s.Samples.Data = append(s.Samples.Data, float32(grey.GrayAt(x, y).Y))
			}
		}
	}
	s.Samples.Rows = s.Graph.Len()
	s.pictures = append(s.pictures, picture)
	s.firsts = append(s.firsts, first)
	return nil
}

// Marked returns the i-th picture with its outlier blocks tinted.
func (s *Set) Marked(i int, solution *robustdl.Solution) *image.RGBA {
	picture, grid := s.pictures[i], gridOf(s.pictures[i])
	marked, tint := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()}),
		image.NewUniform(color.NRGBA{255, 40, 30, 120})
	draw.Draw(marked, marked.Rect, picture, picture.Bounds().Min, draw.Src)
	for cell := range grid.Cells() {
		if solution.IsOutlier(s.firsts[i] + cell) {
			draw.Draw(marked, grid.Bounds(cell), tint, image.Point{}, draw.Over)
		}
	}
	return marked
}

// Contiguity returns the number of outlier blocks, and how many of a block's
// neighbours are outliers too, on average over those.
func (s *Set) Contiguity(solution *robustdl.Solution) (outliers int, neighbours float64) {
	for n := range solution.Scores {
		if solution.IsOutlier(n) {
			outliers++
		}
	}
	for _, e := range s.Graph.Edges() {
		if solution.IsOutlier(int(e.From)) && solution.IsOutlier(int(e.To)) {
			neighbours += 2 / float64(outliers)
		}
	}
	return outliers, neighbours
}

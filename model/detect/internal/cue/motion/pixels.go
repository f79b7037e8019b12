package motion

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	blockPixels = core.BlockSide * core.BlockSide
	// pixelScale brings the residuals of pixels to about the size of motion's.
	pixelScale = 1.0 / 128
	// pixelAtoms and pixelEta, in grey levels, are after the paper's Q and η. With all
	// its 64 atoms nothing could be unexplained by more than η allows.
	pixelAtoms, pixelEta = 24, 3.7
	// pixelSegment bounds a segment's observations, so that the sample is no larger.
	pixelSegment = 1024
)

// Pixels is the paper's descriptor: a block's 64 grey levels.
var Pixels = &Descriptor{
	size: blockPixels, needsPixels: true,
	fill:       describePixels,
	firstAtoms: func() *core.Matrix { return core.NewMatrix(pixelAtoms, blockPixels) },
	fitOptions: func(*core.Matrix) robustdl.Options {
		return robustdl.Options{Atoms: pixelAtoms, Seeding: robustdl.PrincipalAxes, Eta: pixelEta * pixelScale}
	},
	measure: func([]float32) int { return shapeMeasure },
}

// appendPixels appends the pixels of each observation's block.
func appendPixels(pixels []uint8, frame []flow.Observation, grid core.Grid, pix []uint8) []uint8 {
	width := grid.Size().X
	for _, o := range frame {
		block := grid.Bounds(int(o.Cell))
		for y := block.Min.Y; y < block.Max.Y; y++ {
			pixels = append(pixels, pix[y*width+block.Min.X:][:core.BlockSide]...)
		}
	}
	return pixels
}

func describePixels(d *describer, m flow.Frame, _ float32) {
	d.vectors.Reset(len(m.Observations), blockPixels)
	for i, p := range m.Pixels {
		d.vectors.Data[i] = pixelScale * float32(p)
	}
}

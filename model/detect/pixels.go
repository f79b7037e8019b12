package detect

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	// pixelScale brings the residuals of pixels to about the size of motion's.
	pixelScale = 1.0 / 128
	// pixelAtoms and pixelEta, in grey levels, are after the paper's Q and η. With all
	// its 64 atoms nothing could be unexplained by more than η allows.
	pixelAtoms, pixelEta = 24, 3.7
	// pixelTake bounds a take's observations, so that the sample is no larger.
	pixelTake = 1024
)

// appendPixels appends the pixels of each observation's block.
func appendPixels(pixels []uint8, frame []observation, grid core.Grid, pix []uint8) []uint8 {
	width := grid.Size().X
	for _, o := range frame {
		block := grid.Bounds(int(o.Cell))
		for y := block.Min.Y; y < block.Max.Y; y++ {
			pixels = append(pixels, pix[y*width+block.Min.X:][:core.BlockSide]...)
		}
	}
	return pixels
}

func describePixels(vectors *core.Matrix, m moment) {
	vectors.Reset(len(m.blocks), blockPixels)
	for i, p := range m.pixels {
		vectors.Data[i] = pixelScale * float32(p)
	}
}

func pixelOptions() robustdl.Options {
	return robustdl.Options{Atoms: pixelAtoms, Seeding: robustdl.PrincipalAxes, Eta: pixelEta * pixelScale}
}

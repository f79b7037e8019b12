// Package raster works on the grey pictures of a [core.Grid]: it sums and compares their
// blocks, finds where a block has come from, and shifts a picture by part of a pixel.
//
// A picture is its rows, with no padding. Sizes are the caller's duty.
package raster

package rpca

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/oddcam/oddcam/core"
)

// Restart forgets the stream so far, and takes the image z for its background.
// An update moves a value by a fraction of λ₂ at most, so this is the quick way
// to begin, or to follow a change of the whole picture.
func (t *Tracker) Restart(z []uint8) error {
	if err := t.checkLengths(len(z)); err != nil {
		return err
	}
	first := t.basis.Row(0)
	for i, x := range z {
		first[i] = float32(x) + 0.01 // so that a black image has a direction too
	}
	norm := float64(core.Norm(first))
	core.Scale(first, float32(1/norm))
	t.reseed(1)

	clear(t.r)
	clear(t.balance.moment.Data)
	t.r[0], t.balance.moment.Data[0] = norm, norm*norm
	return nil
}

// Absorb makes pixels, which start at the given offset in the latest sample,
// part of the background at once.
func (t *Tracker) Absorb(offset int, pixels []uint8) error {
	if offset < 0 || offset+len(pixels) > t.basis.Cols {
		return fmt.Errorf("%w: values %d to %d of %d", ErrShape, offset, offset+len(pixels), t.basis.Cols)
	}
	energy := floats.Dot(t.r, t.r)
	if energy == 0 {
		return nil
	}
	for i, x := range pixels {
		column := t.basis.Data[offset+i:]
		residual := float64(x)
		for j, r := range t.r {
			residual -= r * float64(column[j*t.basis.Cols])
		}
		for j, r := range t.r {
			column[j*t.basis.Cols] += float32(residual * r / energy)
		}
	}
	return nil
}

package core

// ShrinkGroup applies the proximal operator of t‖·‖₂ to v: it shortens v by t,
// or to nothing. It returns the length that v had.
func ShrinkGroup(v []float32, t float32) float32 {
	norm := Norm(v)
	if norm <= t {
		clear(v)
	} else {
		Scale(v, 1-t/norm)
	}
	return norm
}

// ProjectBall moves v to the nearest point of the unit ball.
func ProjectBall(v []float32) {
	if norm := Norm(v); norm > 1 {
		Scale(v, 1/norm)
	}
}

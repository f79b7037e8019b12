package simd

// LassoSweep makes one sweep of coordinate descent on [Lanes] lasso problems
// that share a dictionary, and returns the largest change to any code.
//
// Codes and targets have a row of Lanes values for each atom; coupling is a
// square matrix with a zero diagonal. For each atom q in turn,
//
//	codes[q] = max(floor, soft(targets[q] − Σₖ coupling[q,k]·codes[k], penalties[q]))
func LassoSweep(codes, targets, coupling, penalties []float32, floor float32) float32 {
	atoms := len(penalties)
	_ = codes[atoms*Lanes-1]
	_ = targets[atoms*Lanes-1]
	_ = coupling[atoms*atoms-1]
	if useAVX2 {
		return lassoSweepAVX2(&codes[0], &targets[0], &coupling[0], &penalties[0], atoms, floor)
	}
	return lassoSweepGo(codes, targets, coupling, penalties, floor)
}

func lassoSweepGo(codes, targets, coupling, penalties []float32, floor float32) float32 {
	atoms := len(penalties)
	var largest float32
	for q, penalty := range penalties {
		var others [Lanes]float32
		combineGo(others[:], codes, Lanes, coupling[q*atoms:][:atoms])
		own := codes[q*Lanes:][:Lanes]
		for i, target := range targets[q*Lanes:][:Lanes] {
			u := target - others[i]
			code := max(floor, u-clamp(u, -penalty, penalty))
			largest = max(largest, code-own[i], own[i]-code)
			own[i] = code
		}
	}
	return largest
}

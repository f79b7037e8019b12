package simd

const (
	// WindowSide is the side of the window that [Search] compares.
	WindowSide = 16
	// BlockSide is the side of the blocks that [BlockSAD] and [BlockCount] sum.
	BlockSide = 8

	blocksPerStep = 4
)

// Search sets costs[i] to the sum of absolute differences between the window
// at the start of window and the one at reference[offsets[i]].
func Search(costs []int32, window, reference []uint8, stride int, offsets []int32) {
	if len(offsets) == 0 {
		return
	}
	last := (WindowSide-1)*stride + WindowSide - 1
	_, _ = costs[len(offsets)-1], window[last]
	corners := reference[:len(reference)-last]
	for _, offset := range offsets {
		_ = corners[offset]
	}
	if usePixelKernels {
		searchKernel(&window[0], &reference[0], stride, &offsets[0], len(offsets), &costs[0])
		return
	}
	searchGo(costs, window, reference, stride, offsets)
}

func searchGo(costs []int32, window, reference []uint8, stride int, offsets []int32) {
	var rows [WindowSide][2]uint64
	for y := range rows {
		rows[y] = [2]uint64{load(window[y*stride:]), load(window[y*stride+8:])}
	}
	for i, offset := range offsets {
		var sums uint64
		for y := range rows {
			at := int(offset) + y*stride
			other := reference[at : at+WindowSide : at+WindowSide]
			sums += pairSums(distances(rows[y][0], load(other))) + pairSums(distances(rows[y][1], load(other[8:])))
		}
		costs[i] = total(sums)
	}
}

// BlockSAD sets sums[i] to the sum of absolute differences between the i-th
// blocks of two strips of pixels.
func BlockSAD(sums []int32, a, b []uint8, stride int) {
	last := (BlockSide-1)*stride + len(sums)*BlockSide - 1
	_, _ = a[last], b[last]
	if !usePixelKernels || len(sums) < blocksPerStep {
		blockSADGo(sums, a, b, stride)
		return
	}
	blockSADKernel(&sums[0], &a[0], &b[0], stride, len(sums)/blocksPerStep)
	tail := len(sums) - blocksPerStep // one more step, which may overlap, takes what is left
	blockSADKernel(&sums[tail], &a[tail*BlockSide], &b[tail*BlockSide], stride, 1)
}

func blockSADGo(sums []int32, a, b []uint8, stride int) {
	for i := range sums {
		var sum uint64
		for y := range BlockSide {
			at := y*stride + i*BlockSide
			sum += pairSums(distances(load(a[at:at+BlockSide:at+BlockSide]), load(b[at:at+BlockSide:at+BlockSide])))
		}
		sums[i] = total(sum)
	}
}

// BlockCount sets counts[i] to the number of pixels in the i-th block of a
// strip that differ from [Bias] by more than level.
func BlockCount(counts []int32, e []uint8, stride int, level uint8) {
	_ = e[(BlockSide-1)*stride+len(counts)*BlockSide-1]
	if !usePixelKernels || len(counts) < blocksPerStep {
		blockCountGo(counts, e, stride, level)
		return
	}
	blockCountKernel(&counts[0], &e[0], stride, len(counts)/blocksPerStep, uint32(level))
	tail := len(counts) - blocksPerStep
	blockCountKernel(&counts[tail], &e[tail*BlockSide], stride, 1, uint32(level))
}

func blockCountGo(counts []int32, e []uint8, stride int, level uint8) {
	levels := uint64(level) * eachByte
	for i := range counts {
		var within uint64
		for y := range BlockSide {
			at := y*stride + i*BlockSide
			within += atLeast(levels, distances(load(e[at:at+BlockSide:at+BlockSide]), Bias*eachByte)) >> 7
		}
		counts[i] = BlockSide*BlockSide - total(pairSums(within))
	}
}

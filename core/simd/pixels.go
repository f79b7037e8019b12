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
	if useAVX2 {
		searchAVX2(&window[0], &reference[0], stride, &offsets[0], len(offsets), &costs[0])
		return
	}
	searchGo(costs, window, reference, stride, offsets)
}

func searchGo(costs []int32, window, reference []uint8, stride int, offsets []int32) {
	for i, offset := range offsets {
		costs[i] = squareSAD(window, reference[offset:], stride, WindowSide)
	}
}

// BlockSAD sets sums[i] to the sum of absolute differences between the i-th
// blocks of two strips of pixels.
func BlockSAD(sums []int32, a, b []uint8, stride int) {
	last := (BlockSide-1)*stride + len(sums)*BlockSide - 1
	_, _ = a[last], b[last]
	if accelerated(len(sums), blocksPerStep) == 0 {
		blockSADGo(sums, a, b, stride)
		return
	}
	blockSADAVX2(&sums[0], &a[0], &b[0], stride, len(sums)/blocksPerStep)
	tail := len(sums) - blocksPerStep // one more step, which may overlap, takes what is left
	blockSADAVX2(&sums[tail], &a[tail*BlockSide], &b[tail*BlockSide], stride, 1)
}

func blockSADGo(sums []int32, a, b []uint8, stride int) {
	for i := range sums {
		sums[i] = squareSAD(a[i*BlockSide:], b[i*BlockSide:], stride, BlockSide)
	}
}

// BlockCount sets counts[i] to the number of pixels in the i-th block of a
// strip that differ from [Bias] by more than level.
func BlockCount(counts []int32, e []uint8, stride int, level uint8) {
	_ = e[(BlockSide-1)*stride+len(counts)*BlockSide-1]
	if accelerated(len(counts), blocksPerStep) == 0 {
		blockCountGo(counts, e, stride, level)
		return
	}
	blockCountAVX2(&counts[0], &e[0], stride, len(counts)/blocksPerStep, uint32(level))
	tail := len(counts) - blocksPerStep
	blockCountAVX2(&counts[tail], &e[tail*BlockSide], stride, 1, uint32(level))
}

func blockCountGo(counts []int32, e []uint8, stride int, level uint8) {
	for i := range counts {
		var count int32
		for y := range BlockSide {
			for _, x := range e[y*stride+i*BlockSide:][:BlockSide] {
				if distance(x, Bias) > int32(level) {
					count++
				}
			}
		}
		counts[i] = count
	}
}

func squareSAD(a, b []uint8, stride, side int) int32 {
	var sum int32
	for y := range side {
		other := b[y*stride:][:side]
		for x, p := range a[y*stride:][:side] {
			sum += distance(p, other[x])
		}
	}
	return sum
}

func distance(a, b uint8) int32 {
	d := int32(a) - int32(b)
	return max(d, -d)
}

package simd

import "encoding/binary"

// The twins for bytes work on eight pixels at a time, as the lanes of a uint64.
const (
	eachByte  = 0x0101010101010101
	highBits  = 0x80 * eachByte
	eachPair  = 0x0001000100010001
	evenBytes = 0xff * eachPair
)

func load(pixels []uint8) uint64 { return binary.LittleEndian.Uint64(pixels) }

// atLeast sets the high bit of each byte in which a ≥ b.
func atLeast(a, b uint64) uint64 {
	// The high bit is lent to the low seven, so that no byte borrows from the next.
	low := (a | highBits) - (b &^ highBits)
	return (low ^ (a^b)&(a^low)) & highBits
}

// distances returns |a − b| in each byte.
func distances(a, b uint64) uint64 {
	swap := (a ^ b) & (atLeast(a, b) >> 7 * 0xff)
	return (b ^ swap) - (a ^ swap)
}

// pairSums adds neighbouring bytes, into four lanes of 16 bits.
func pairSums(bytes uint64) uint64 { return bytes&evenBytes + bytes>>8&evenBytes }

// total adds four lanes of 16 bits, whose sum must fit in one.
func total(pairs uint64) int32 { return int32(pairs * eachPair >> 48) }

// Package rarity turns a cue's strength into how often a camera sees as much.
package rarity

import (
	"math"
	"time"
)

const (
	// DefaultSensitivity is the one for which rates are stated.
	DefaultSensitivity = 0.5
	// TailSpan is the footage that gives one of a [Tail]'s peaks.
	TailSpan = 3 * time.Second
	// tailRate is how many of them pass the level for the default sensitivity, in
	// an hour of busy footage.
	tailRate = 2
)

// A Tail describes the peaks of strength in ordinary footage. Their chance to pass
// a level falls exponentially, from 1 at Start and by e for each Scale.
type Tail struct{ Start, Scale float32 }

// Level returns the strength that goes with a sensitivity.
func (t Tail) Level(sensitivity float64) float32 {
	chance := tailRate * rateFactor(sensitivity) * TailSpan.Hours()
	return t.Start - t.Scale*float32(math.Log(chance))
}

// rateFactor is 1 at the default sensitivity. Each 0.25 more multiplies it by ten.
func rateFactor(sensitivity float64) float64 { return math.Pow(10, 4*(sensitivity-DefaultSensitivity)) }

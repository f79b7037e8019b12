package rpca

import (
	"errors"
	"fmt"
	"math"
)

var (
	// ErrShape means that a vector or a state has the wrong size.
	ErrShape = errors.New("rpca: wrong shape")
	// ErrNotFinite means that the input holds a NaN, an infinity or a value beyond ±1e15.
	ErrNotFinite = errors.New("rpca: NaN or infinity")
	// ErrOption means that an option is out of range.
	ErrOption = errors.New("rpca: bad option")
)

// Options configure a [Tracker].
type Options struct {
	// Rank is d, the largest dimension that the subspace can have.
	Rank int
	// Truncation is s, the number of singular values that go unpenalised.
	Truncation int
	// RankPenalty is λ₁. A penalised direction fades unless its singular
	// value in the recent samples is larger than this.
	RankPenalty float64
	// SparsePenalty is λ₂. Whatever part of a residual exceeds it is error.
	SparsePenalty float64
	// Forgetting is ρ, in (0, 1]. The tracker remembers about 1/(1−ρ) samples.
	Forgetting float64

	// Probes, if positive, is about how many of a sample's values are used to
	// find its coefficients. All of them update the basis.
	Probes int
	// Rounds bounds the reweighting for one sample. The default is 100.
	Rounds int
}

// DefaultOptions suit samples of dim values of about unit size, which lie near a
// subspace of the given rank. For samples of another size, scale both penalties.
func DefaultOptions(dim, rank int) Options {
	return Options{
		Rank: min(2*rank, dim), Truncation: rank, RankPenalty: 10 / math.Sqrt(float64(dim)),
		SparsePenalty: 1 / math.Sqrt(float64(dim)), Forgetting: 0.98,
	}
}

func (o Options) validate(dim int) error {
	positive := func(x float64) bool { return x > 0 && !math.IsInf(x, 0) }
	switch {
	case o.Rank < 1 || o.Rank > dim:
		return fmt.Errorf("%w: rank %d is not between 1 and the dimension, %d", ErrOption, o.Rank, dim)
	case o.Truncation < 0 || o.Truncation > o.Rank:
		return fmt.Errorf("%w: truncation %d is not between 0 and the rank, %d", ErrOption, o.Truncation, o.Rank)
	case !positive(o.RankPenalty) || !positive(o.SparsePenalty):
		return fmt.Errorf("%w: penalties %g and %g must be positive", ErrOption, o.RankPenalty, o.SparsePenalty)
	case !positive(o.Forgetting) || o.Forgetting > 1:
		return fmt.Errorf("%w: forgetting %g is not in (0, 1]", ErrOption, o.Forgetting)
	case o.Probes < 0 || (o.Probes > 0 && o.Probes < 4*o.Rank):
		return fmt.Errorf("%w: %d probes are too few for rank %d", ErrOption, o.Probes, o.Rank)
	case o.Rounds < 0:
		return fmt.Errorf("%w: %d rounds", ErrOption, o.Rounds)
	}
	return nil
}

package robustdl

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

var (
	training = mat.NewDense(5, 3, []float64{1, 2, 3, 2, 4, 6, 3, 6, 9, 9, 0, 1, 4, 8, 12})
	unseen   = mat.NewDense(2, 3, []float64{6, 12, 18, -1, -2, -3})
)

func fitted(t *testing.T, o Options) *Result {
	fit, err := Fit(t.Context(), training, o)
	require.NoError(t, err)
	return fit
}

func codesOf(t *testing.T, r *Result) []float64 {
	codes, _, err := r.Encode(t.Context(), unseen)
	require.NoError(t, err)
	return codes.RawMatrix().Data
}

func TestGobKeepsAResultAndItsCodes(t *testing.T) {
	for _, o := range []Options{
		{Atoms: 2}, {Atoms: 2, Eta: 0.5, Lambda: 1}, {Atoms: 2, Eta: 0.5, NonNegative: true}, {Atoms: 2, NonZeros: 1},
	} {
		fit := fitted(t, o)
		for _, saved := range []any{fit, *fit} {
			var wire bytes.Buffer
			require.NoError(t, gob.NewEncoder(&wire).Encode(saved))
			loaded := new(Result)
			require.NoError(t, gob.NewDecoder(&wire).Decode(loaded))
			require.Equal(t, fit, loaded)
			require.Equal(t, codesOf(t, fit), codesOf(t, loaded))
		}
	}
}

// The file is a fit of training, with one atom, η = 0.5, non-negative codes and λ = 1.
func TestFormat1StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.dictionary")
	require.NoError(t, err)
	var r Result
	require.NoError(t, r.UnmarshalBinary(data))
	require.InDeltaSlice(t, []float64{6*math.Sqrt(14) - 0.5, 0}, codesOf(t, &r), 0.01)
	require.Equal(t, Converged, r.Stop)
	require.True(t, r.IsOutlier(3))
	require.False(t, r.IsOutlier(4))
}

func TestNoOtherRouteGivesCodes(t *testing.T) {
	fit := fitted(t, Options{Atoms: 1, Eta: 0.5})
	text, err := json.Marshal(fit)
	require.NoError(t, err)
	var fromJSON Result
	require.NoError(t, json.Unmarshal(text, &fromJSON))

	for _, r := range []Result{{}, {Atoms: fit.Atoms, Solution: fit.Solution}, fromJSON} {
		_, _, err := r.Encode(t.Context(), unseen)
		require.ErrorIs(t, err, ErrNotFitted)
		_, err = r.MarshalBinary()
		require.ErrorIs(t, err, ErrNotFitted)
	}
}

func TestDamageIsRefused(t *testing.T) {
	fit := fitted(t, Options{Atoms: 1, Eta: 0.5})
	want := codesOf(t, fit)
	data, err := fit.MarshalBinary()
	require.NoError(t, err)
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		require.ErrorIs(t, fit.UnmarshalBinary(flipped), ErrFormat)
		require.ErrorIs(t, fit.UnmarshalBinary(data[:i]), ErrFormat)
	}
	require.Equal(t, want, codesOf(t, fit))
}

func TestNonsenseWithAGoodChecksumIsRefused(t *testing.T) {
	open := func(alter func(*storedResult)) error {
		s := storedResult{Version: formatVersion, Atoms: storedMatrix{2, []float64{1, 0}}}
		alter(&s)
		var data bytes.Buffer
		require.NoError(t, gob.NewEncoder(&data).Encode(s))
		sum := crc32.ChecksumIEEE(data.Bytes())
		return new(Result).UnmarshalBinary(binary.BigEndian.AppendUint32(data.Bytes(), sum))
	}
	require.NoError(t, open(func(*storedResult) {}))
	for name, alter := range map[string]func(*storedResult){
		"later format":   func(s *storedResult) { s.Version++ },
		"no atoms":       func(s *storedResult) { s.Atoms = storedMatrix{} },
		"too many atoms": func(s *storedResult) { s.Atoms = storedMatrix{1, make([]float64, maxAtoms+1)} },
		"ragged atoms":   func(s *storedResult) { s.Atoms.Cols = 3 },
		"NaN":            func(s *storedResult) { s.Atoms.Values[0] = math.NaN() },
		"no columns":     func(s *storedResult) { s.Codes.Values = []float64{1} },
		"negative η":     func(s *storedResult) { s.Coding.Eta = -1 },
		"two codings":    func(s *storedResult) { s.Coding = coding{Eta: 1, NonZeros: 1} },
	} {
		require.ErrorIs(t, open(alter), ErrFormat, name)
	}
}

package detect

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/scene"
)

// fixture returns a model file of some format. Each was learned from a 48×48 crop of
// scene 1: 40 s of it for format 1, and for the others an hour and a second view.
func fixture(t testing.TB, format int) []byte {
	file, err := os.ReadFile(fmt.Sprintf("testdata/v%d.model", format))
	require.NoError(t, err)
	return file
}

func withChecksum(content []byte) []byte {
	sum := sha256.Sum256(content)
	return slices.Concat(content, sum[:])
}

func TestAStoredModelScoresTheSame(t *testing.T) {
	original := warm(t, DefaultSettings())
	var file bytes.Buffer
	_, err := trained.WriteTo(&file)
	require.NoError(t, err)
	model, err := ReadModel(&file)
	require.NoError(t, err)
	require.Equal(t, trained, model)

	d, err := Resume(model, model.Settings())
	restored := newShowing(t, d, err)
	original.play(scene.New(2, 0), 2*second, nil)
	restored.play(scene.New(2, 0), 2*second, nil)
	require.Equal(t, original.scores, restored.scores)
	require.Len(t, restored.started(), 1)
}

func TestFormat1Opens(t *testing.T) {
	model, err := ReadModel(bytes.NewReader(fixture(t, 1)))
	require.NoError(t, err)
	require.Equal(t, core.Grid{Cols: 6, Rows: 6}, model.Grid())
	require.Equal(t, 30*second, model.Settings().Warmup)
	require.Greater(t, model.Footage(), 39*second)
	d, err := Resume(model, model.Settings())
	require.NoError(t, err)
	require.NotNil(t, d.Habits())
	require.NoError(t, d.Refit(t.Context()), "the sample should have come along")
}

// releasedVersion is the latest format that has a fixture.
const releasedVersion = 3

func TestLaterFormatsOpen(t *testing.T) {
	for format := 2; format <= releasedVersion; format++ {
		model, err := ReadModel(bytes.NewReader(fixture(t, format)))
		require.NoError(t, err)
		require.Len(t, model.stored.Former, 1)
		d, err := Resume(model, model.Settings())
		require.NoError(t, err)
		require.Greater(t, d.History(), 59*time.Minute)
		require.Equal(t, []string{"motion", "dwell"}, d.Cues())
		require.Greater(t, d.view.judges[0].account.UnseenFor(math.MaxFloat32), 50*time.Minute,
			"the record should have come along")
		require.NoError(t, d.Refit(t.Context()))
	}
}

func TestAnyDamageIsNoticed(t *testing.T) {
	file, rng := fixture(t, 1), rand.New(rand.NewPCG(1, 1))
	for range 200 {
		at := len(modelMagic) + rng.IntN(len(file)-len(modelMagic))
		_, err := ReadModel(bytes.NewReader(file[:at]))
		require.ErrorIs(t, err, ErrModelDamaged)

		flipped := slices.Clone(file)
		flipped[at] ^= 1 << rng.IntN(8)
		_, err = ReadModel(bytes.NewReader(flipped))
		require.ErrorIs(t, err, ErrModelDamaged)
	}

	_, err := ReadModel(bytes.NewReader([]byte("clip,first,last")))
	require.ErrorIs(t, err, ErrNotModel)
	_, err = ReadModel(bytes.NewReader(slices.Concat(file, make([]byte, maxModelSize))))
	require.ErrorContains(t, err, "larger than 64 MiB")
	file[headerSize-1] = modelVersion + 1
	_, err = ReadModel(bytes.NewReader(withChecksum(file[:len(file)-sha256.Size])))
	require.ErrorIs(t, err, ErrModelVersion)
}

// FuzzReadModel mends the checksum, so as to reach what lies behind it.
func FuzzReadModel(f *testing.F) {
	for format := range releasedVersion {
		file := fixture(f, format+1)
		f.Add(file[:len(file)-sha256.Size])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		model, err := ReadModel(bytes.NewReader(withChecksum(content)))
		if err != nil {
			return
		}
		d, err := Resume(model, DefaultSettings())
		if err != nil {
			return
		}
		defer d.Close()
		pix := make([]uint8, model.Grid().Size().X*model.Grid().Size().Y)
		for frame := range 3 {
			for i := range pix {
				pix[i] = uint8((i + frame) * i)
			}
			r, err := d.Process(Frame{Pix: pix, Time: time.Duration(frame) * Interval})
			require.NoError(t, err)
			require.NotEmpty(t, r.State)
		}
		_ = d.Refit(t.Context()) // it may fail, but not panic
	})
}

func TestOneModelAlwaysMakesTheSameFile(t *testing.T) {
	s, files := warm(t, DefaultSettings()), map[string]bool{}
	for range 5 {
		var file strings.Builder
		_, err := s.Model().WriteTo(&file)
		require.NoError(t, err)
		files[file.String()] = true
	}
	require.Len(t, files, 1)
}

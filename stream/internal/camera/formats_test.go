package camera

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

func TestAnOriginAndCertificatesOfFormat1Open(t *testing.T) {
	c := New(Options{ID: "gate", Store: store.Folder("testdata/v1"), Reporter: fault.NewReporter(nil)})
	require.NoError(t, c.certificates.load(t.Context()))
	require.Equal(t, map[string]string{"gate.lan:322": "cd"}, c.certificates.stored.Fingerprints)
	var first origin
	require.NoError(t, c.checkpoint.origin.Read(t.Context(), func(text []byte) error {
		return store.DecodeJSON(text, originVersion, &first)
	}))
	require.Equal(t, "ab", first.Sum)
}

package child

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAProgramThatForgetsServeStartsNoChild(t *testing.T) {
	defer served.Store(served.Swap(nil))
	_, err := Command(t.Context(), "decoder")
	require.ErrorIs(t, err, errNotServed)
}

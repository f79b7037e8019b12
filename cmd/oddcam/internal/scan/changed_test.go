package scan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAChangeIsListedOnce(t *testing.T) {
	at := time.Date(2026, time.March, 2, 7, 8, 44, 0, time.UTC)
	faint, clearest := &Moment{Start: at, Score: 1.2}, &Moment{Start: at, Score: 2.8}
	later, elsewhere := &Moment{Start: at.Add(time.Minute), Score: 1}, &Moment{Source: 1, Start: at, Score: 1}
	require.Equal(t, []*Moment{clearest, later, elsewhere}, withoutTwins([]*Moment{faint, elsewhere, later, clearest}))
}

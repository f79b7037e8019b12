package alert

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLabelsFromTwoSourcesGiveOneWording(t *testing.T) {
	for _, c := range []struct{ kind, text, want string }{
		{"armed", "movement while armed", "a person, while armed"},
		{"armed", "the camera was covered", "the camera was covered"},
		{"stays_too_long", "something has arrived and stayed for 10 minutes", "a person has stood here for 10 minutes"},
		{"too_fast", "3.0× the usual speed here", "a person: 3.0× the usual speed here"},
	} {
		a := Anomaly{Reason: Reason{Kind: c.kind, Text: c.text}}
		a.AddLabels("dog")
		require.True(t, a.IsSmallAnimal())
		a.AddLabels("person", "dog")
		require.False(t, a.IsSmallAnimal())
		require.Equal(t, c.want+" (person, dog)", a.Summary())
	}
	require.False(t, Anomaly{Labels: []string{"bear"}}.IsSmallAnimal())
	require.True(t, HasLabel([]string{"truck"}, "Vehicle"))
	require.False(t, HasLabel([]string{"truck"}, "animal"))
}

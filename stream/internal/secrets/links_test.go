package secrets

import (
	"path"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALinkIsForOneEventOneTokenAndAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := Signer{Base: "https://cams.example/", Key: "s3cret"}
		pass := path.Base(s.To("e1"))
		require.Equal(t, "https://cams.example/e/e1/"+pass+"/", s.To("e1"))
		require.True(t, s.Admits("e1", pass))
		require.False(t, s.Admits("e2", pass))
		require.False(t, Signer{Key: "other"}.Admits("e1", pass))
		require.False(t, s.Admits("e1", strings.Replace(pass, ".", "0.", 1)))
		time.Sleep(linkLife)
		require.False(t, s.Admits("e1", pass))
	})
}

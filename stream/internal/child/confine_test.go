package child

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/stretchr/testify/require"
)

// An attempt has a child read a file, write one, or dial an address.
type attempt struct {
	Allowed           Reach
	Read, Write, Dial string
}

func (a attempt) Reach() Reach { return a.Allowed }

func (a attempt) isRefused() (bool, error) {
	var err error
	switch {
	case a.Read != "":
		_, err = os.ReadFile(a.Read)
	case a.Write != "":
		err = os.WriteFile(a.Write, nil, 0o600)
	default:
		_, err = net.Dial("tcp", a.Dial)
	}
	if errors.Is(err, fs.ErrPermission) {
		return true, nil
	}
	return false, err
}

func TestMain(m *testing.M) {
	Serve(map[string]Role{"attempt": Answer(attempt.isRefused)})
	os.Exit(m.Run())
}

func TestAChildReachesOnlyWhatItIsGiven(t *testing.T) {
	version, _ := syscall.LandlockGetABIVersion()
	if version < 4 {
		t.Skip("the kernel's Landlock is missing, or does not cover TCP")
	}
	dir, work := t.TempDir(), t.TempDir()
	clip, secrets := filepath.Join(dir, "clip.mp4"), filepath.Join(dir, "secrets.json")
	require.NoError(t, errors.Join(os.WriteFile(clip, nil, 0o600), os.WriteFile(secrets, nil, 0o600)))
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()

	reach := Reach{Files: []string{clip, dir}, Folders: []string{dir}, Writable: []string{work}}
	for _, c := range []struct {
		attempt
		isRefused bool
	}{
		{attempt{Allowed: reach, Read: clip}, false},
		{attempt{Allowed: reach, Write: clip}, true},
		{attempt{Allowed: reach, Read: secrets}, true},
		{attempt{Allowed: reach, Read: "/proc/" + strconv.Itoa(os.Getpid()) + "/environ"}, true},
		{attempt{Allowed: reach, Write: filepath.Join(work, "clip.mp4")}, false},
		{attempt{Allowed: reach, Dial: server.Addr().String()}, true},
		{attempt{Allowed: Reach{Network: true}, Dial: server.Addr().String()}, false},
	} {
		isRefused, err := NewPool[attempt, bool]("attempt", 1, 0).Ask(t.Context(), c.attempt)
		require.NoError(t, err, c)
		require.Equal(t, c.isRefused, isRefused, c)
	}
}

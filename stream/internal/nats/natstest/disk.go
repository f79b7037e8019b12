package natstest

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// InOwnProcess runs the test again in a new process, since a full disk would fail the test
// runner's own files. It returns true in that process.
func InOwnProcess(t *testing.T) bool {
	const variable = "ODDCAM_TEST_ALONE"
	if os.Getenv(variable) != "" {
		return true
	}
	alone := exec.Command(os.Args[0], "-test.timeout=0", "-test.v", "-test.run", "^"+t.Name()+"$")
	alone.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	alone.Env = append(os.Environ(), variable+"=1")
	output, err := alone.CombinedOutput()
	t.Logf("%s", output)
	require.NoError(t, err)
	return false
}

// FillDisk makes every write to a file fail, in the whole process.
func FillDisk(t *testing.T) (free func()) {
	var before unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &before))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Max: before.Max}))
	free = func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &before)) }
	t.Cleanup(free)
	return free
}

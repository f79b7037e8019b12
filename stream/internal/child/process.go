// Package child runs this program again in a role. The video libraries abort on some bad input, and
// cannot be interrupted while they read, so they work in a process that can be killed.
package child

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

const (
	// roleVariable marks a child process.
	roleVariable = "ODDCAM_CHILD"
	// OpenCV links OpenBLAS, which would start an idle thread for each of the host's cores.
	oneBLASThread = "OPENBLAS_NUM_THREADS=1"
)

// inherited are the only variables that a child takes from this process, whose others may be
// passwords. They say where libraries, plug-ins, authorities and video hardware are.
var inherited = []string{
	"LD_LIBRARY_PATH", "GST_PLUGIN_PATH", "GST_REGISTRY", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"LIBVA_DRIVER_NAME", "LIBVA_DRIVERS_PATH", "CUDA_VISIBLE_DEVICES",
}

var (
	errNotServed = errors.New("the program must call capture.Serve first in main")
	errNoRole    = errors.New("this program was built without OpenCV")
)

// A Role is a child's whole work. It reads standard input, and answers on output.
type Role func(output *os.File, log *Log) error

// served holds the roles that a child of this program would take up. Without them it would
// run main again, and start a child of its own without end.
var served atomic.Pointer[map[string]Role]

// Serve takes up one of some roles if the process was started for that, and then never returns.
func Serve(roles map[string]Role) {
	served.Store(&roles)
	role := roles[os.Getenv(roleVariable)]
	if role == nil {
		return
	}
	output, log, err := divertOutput()
	if err != nil || role(output, log) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// Command runs this program again in a role, with a bare environment and some variables.
func Command(ctx context.Context, role string, variables ...string) (*exec.Cmd, error) {
	if roles := served.Load(); roles == nil {
		return nil, errNotServed
	} else if (*roles)[role] == nil {
		return nil, errNoRole
	}
	// This path holds the running program even after an upgrade has replaced it.
	command := exec.CommandContext(ctx, "/proc/self/exe")
	command.Args = []string{"oddcam-" + role}
	command.Env = append([]string{roleVariable + "=" + role, oneBLASThread}, variables...)
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the parent to handle
	return command, nil
}

// Start starts a command, and returns the pipes to it and from it.
func Start(command *exec.Cmd) (input io.WriteCloser, output io.Reader, err error) {
	if input, err = command.StdinPipe(); err != nil {
		return nil, nil, err
	}
	if output, err = command.StdoutPipe(); err != nil {
		return nil, nil, err
	}
	return input, output, command.Start()
}

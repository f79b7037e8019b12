package capture

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

const (
	// roleVariable marks a child process.
	roleVariable = "ODDCAM_CHILD"
	decoderRole  = "decoder"
	encoderRole  = "encoder"
	// OpenCV links OpenBLAS, which would start an idle thread for each of the host's cores.
	oneBLASThread = "OPENBLAS_NUM_THREADS=1"
)

// inherited are the only variables that a child takes from this process, whose others may be
// passwords. They say where libraries, authorities and video hardware are.
var inherited = []string{
	"LD_LIBRARY_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "LIBVA_DRIVER_NAME", "LIBVA_DRIVERS_PATH", "CUDA_VISIBLE_DEVICES",
}

var errNotServed = errors.New("the program must call capture.Serve first in main")

// served says that a child of this program would take up its role. Without that it would
// run main again, and start a child of its own without end.
var served atomic.Bool

// Serve turns the process into a decoder or an encoder if a [Decoder] or a [Film]
// started it, and then never returns. Call it at the start of main, or of TestMain.
func Serve() {
	served.Store(true)
	serve(os.Getenv(roleVariable))
}

// childCommand runs this program again in a role, with a bare environment and some variables.
func childCommand(ctx context.Context, role string, variables []string) (*exec.Cmd, error) {
	if errNoOpenCV != nil {
		return nil, errNoOpenCV
	}
	if !served.Load() {
		return nil, errNotServed
	}
	// This path holds the running program even after an upgrade has replaced it.
	child := exec.CommandContext(ctx, "/proc/self/exe")
	child.Args = []string{"oddcam-" + role}
	child.Env = append([]string{roleVariable + "=" + role, oneBLASThread}, variables...)
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			child.Env = append(child.Env, name+"="+value)
		}
	}
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the parent to handle
	return child, nil
}

package capture

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// roleVariable marks a child process.
	roleVariable             = "ODDCAM_CHILD"
	decoderRole, encoderRole = "decoder", "encoder"
)

// Serve turns the process into a decoder or an encoder if a [Decoder] or a [Film]
// started it, and then never returns. Call it at the start of main, or of TestMain.
func Serve() {
	useOneThread()
	role := os.Getenv(roleVariable)
	if role == "" {
		return
	}
	output, log, err := divertOutput()
	if err != nil {
		os.Exit(1)
	}
	if role == decoderRole {
		decodeSmallOnOneThread()
		serveDecoder(output, log)
	}
	_ = syscall.Setpriority(syscall.PRIO_PGRP, 0, 10) // cameras come first
	interval, _ := time.ParseDuration(os.Args[2])
	if err := encodeFilm(os.Args[1], interval, os.Stdin); err != nil {
		fmt.Fprint(output, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// childCommand runs this program again in a role, with one more variable set.
func childCommand(ctx context.Context, role, variable string) *exec.Cmd {
	// This path holds the running program even after an upgrade has replaced it.
	child := exec.CommandContext(ctx, "/proc/self/exe")
	child.Args = []string{"oddcam-" + role}
	child.Env = append(os.Environ(), roleVariable+"="+role, variable)
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the parent to handle
	return child
}

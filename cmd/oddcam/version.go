package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/spf13/cobra"
	"gocv.io/x/gocv"

	"github.com/oddcam/oddcam/core/simd"
)

// version is set by the linker for a package. Otherwise it is the module's.
var version string

type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	OpenCV   string `json:"opencv"`
	GoCV     string `json:"gocv"`
	NATS     string `json:"nats_server"`
	Kernels  string `json:"kernels"`
}

func currentBuild() build {
	b := build{
		Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		OpenCV: gocv.OpenCVVersion(), GoCV: gocv.Version(), NATS: server.VERSION, Kernels: simd.Path(),
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(b.Version, info.Main.Version)
	}
	return b
}

func (b build) String() string {
	return fmt.Sprintf("oddcam   %s\nGo       %s %s\nOpenCV   %s, through GoCV %s\nNATS     %s, embedded\nkernels  %s",
		b.Version, b.Go, b.Platform, b.OpenCV, b.GoCV, b.NATS, b.Kernels)
}

func versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "version", Short: "Print the versions, and the kernels that this CPU runs", Args: cobra.NoArgs,
	}
	out := newPrinter(command.Flags())
	command.RunE = work(func(context.Context, []string) error { return out.print(currentBuild()) })
	return command
}

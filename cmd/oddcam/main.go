// Command oddcam watches fixed cameras, learns what is usual in each, and
// publishes what is not to NATS.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // a container may have no time zones of its own

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	capture.Serve()
	hideURLs()
	// Models, reports, videos and evidence all show people, so they are for their owner alone.
	syscall.Umask(0o077)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := &cobra.Command{
		Use:           "oddcam",
		Short:         "Learn what is usual in a fixed camera's view, and publish what is not",
		Version:       currentBuild().Version,
		SilenceErrors: true, SilenceUsage: true,
	}
	cobra.EnableCommandSorting = false
	addGroup(root, "Watching", runCommand(), demoCommand(), discoverCommand(), checkCommand(), watchCommand(),
		backupCommand(), restoreCommand())
	addGroup(root, "Recordings", scanCommand(), trainCommand(), replayCommand())
	addGroup(root, "A fleet of machines", camerasCommand(), notifyCommand())
	addGroup(root, "The papers' methods, and measuring", outliersCommand(), separateCommand(), evalCommand(),
		benchCommand())
	root.AddCommand(networkCommand(), versionCommand())
	addLogFlags(root)
	completeFolders(root)

	command, err := root.ExecuteContextC(ctx)
	if failed, ok := errors.AsType[failure](err); ok {
		reportFailure(failed.cause)
		os.Exit(exitFailed)
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "oddcam: %v (see '%s --help')\n", err, command.CommandPath())
		os.Exit(exitUsage)
	}
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// completeFolders has the shell offer only folders for each flag that takes a DIR.
func completeFolders(root *cobra.Command) {
	for _, command := range root.Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if kind, _ := pflag.UnquoteUsage(flag); kind == "DIR" {
				cobra.CheckErr(command.MarkFlagDirname(flag.Name))
			}
		})
	}
}

// A failure is an error in doing the work. Any other is one of usage.
type failure struct{ cause error }

func (f failure) Error() string { return f.cause.Error() }

// work adapts what a command does once its flags and arguments are accepted.
func work(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := do(command.Context(), args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// untilStopped takes a signal for the normal end of a command that has no other.
func untilStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) {
		return nil
	}
	return err
}

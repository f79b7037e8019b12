package main

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
)

var logger = slog.New(slog.NewTextHandler(os.Stderr, nil))

func addLogFlags(root *cobra.Command) {
	var level slog.Level
	flags := root.PersistentFlags()
	format := flags.String("log-format", "text", "write the log as text or as json")
	flags.TextVar(&level, "log-level", slog.LevelInfo, "log nothing below this `LEVEL`: debug, info, warn or error")
	for flag, choices := range map[string][]string{
		"log-format": {"text", "json"}, "log-level": {"debug", "info", "warn", "error"},
	} {
		cobra.CheckErr(root.RegisterFlagCompletionFunc(flag,
			cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		switch options := (&slog.HandlerOptions{Level: level}); *format {
		case "text":
			logger = slog.New(slog.NewTextHandler(os.Stderr, options))
		case "json":
			logger = slog.New(slog.NewJSONHandler(os.Stderr, options))
		default:
			return fmt.Errorf("log format %q is neither text nor json", *format)
		}
		return nil
	}
}

// reportFailure writes the last word: plainly, unless a program reads the log.
func reportFailure(err error) {
	if _, structured := logger.Handler().(*slog.JSONHandler); structured {
		logger.Error("failed", "error", err)
	} else {
		fmt.Fprintln(os.Stderr, "oddcam:", err)
	}
}

package main

// The C below runs before the Go runtime, and before the libraries' own set-up.

/*
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

static void prepare(int argc, char **argv, char **environment) {
	// While any goroutine runs, Go's monitor thread naps 20 µs at a time. For a process that works
	// in short bursts, those wake-ups cost more than the detector does. Timers that may be late
	// cut them to one or two a burst. Every thread and child inherits the setting.
	if (argc > 1 && strcmp(argv[1], "run") == 0) {
		const unsigned long slack_ns = 4000000;
		prctl(PR_SET_TIMERSLACK, slack_ns);
	}
	// Loading OpenCV takes a good part of a second, in which a SIGHUP would end the process
	// before Go could ask for it. The config file has yet to be read, so it can be ignored.
	for (int i = 1; i < argc; i++) {
		if (strncmp(argv[i], "--config", strlen("--config")) == 0) {
			signal(SIGHUP, SIG_IGN);
		}
	}
}

__attribute__((used, section(".preinit_array")))
static void (*early)(int, char **, char **) = prepare;
*/
import "C"

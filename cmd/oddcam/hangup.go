package main

/*
#include <signal.h>
#include <string.h>

// Loading OpenCV's libraries takes a good part of a second, in which a SIGHUP would end the
// process before Go could ask for it. The config file has yet to be read by then, so the
// signal can be ignored. A function in .preinit_array runs before the libraries' own set-up.
static void ignore_early_hangups(int argc, char **argv, char **environment) {
	for (int i = 1; i < argc; i++) {
		if (strncmp(argv[i], "--config", strlen("--config")) == 0) {
			signal(SIGHUP, SIG_IGN);
		}
	}
}

__attribute__((used, section(".preinit_array")))
static void (*early)(int, char **, char **) = ignore_early_hangups;
*/
import "C"

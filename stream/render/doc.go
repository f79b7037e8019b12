// Package render makes pictures and films for people to look at, with what was found drawn on them.
//
// Whatever parses a camera's own packets, or encodes video, runs in a child process. So the program
// must have called capture.Serve.
package render

// maxPixels is the size of the largest picture that is drawn.
const maxPixels = 36_000_000

// The roles of its child processes.
const filmRole, evidenceRole = "encoder", "renderer"

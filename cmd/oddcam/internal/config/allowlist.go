package config

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/oddcam/oddcam/stream/service"
)

// An Allowlist names the environment variables that a worker lets the fleet's cameras use.
// In a name, * stands for any characters.
type Allowlist []string

var allowedName = regexp.MustCompile(`^[\w*]+$`)

// Validate reports the first entry that could match no variable.
func (l Allowlist) Validate() error {
	for _, name := range l {
		if !allowedName.MatchString(name) {
			return errors.New("a camera variable's name must be letters, digits, _ or *, without ${ }")
		}
	}
	return nil
}

// Camera returns the camera of a definition's JSON, if that uses no other variables.
func (l Allowlist) Camera(definition []byte) (service.Camera, error) {
	d, err := ParseDefinition(definition)
	if err != nil {
		return service.Camera{}, err
	}
	for _, part := range d.parts() {
		for _, reference := range variable.FindAllStringSubmatch(part, -1) {
			if !l.allows(reference[1]) {
				return service.Camera{}, fmt.Errorf("%s is not among the variables that this worker lets cameras use: add "+
					"it to --camera-variables", reference[0])
			}
		}
	}
	return d.camera(expand)
}

func (l Allowlist) allows(name string) bool {
	return slices.ContainsFunc(l, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // Validate has seen the pattern
		return matches
	})
}

package config

import (
	"fmt"
	"os"
	"regexp"
	"sync"

	"go.yaml.in/yaml/v3"
)

var variable = regexp.MustCompile(`\$\{(\w+)\}`)

// expand replaces each ${NAME} from the environment.
func expand(text string) (_ string, unset error) {
	expanded := variable.ReplaceAllStringFunc(text, func(reference string) string {
		text, ok := os.LookupEnv(variable.FindStringSubmatch(reference)[1])
		if !ok {
			unset = fmt.Errorf("%s is not set in the environment", reference)
		}
		return text
	})
	return expanded, unset
}

// usedVariables has each that any config file has named since the process began. They may be
// passwords, so a notifier's command inherits none. Like the environment, the set is the process's.
var usedVariables = new(nameSet)

type nameSet struct{ names sync.Map }

// Contains reports whether a name is in the set.
func (s *nameSet) Contains(name string) bool {
	_, ok := s.names.Load(name)
	return ok
}

// addAll adds the variables that a tree names, even in parts that are not used.
func (s *nameSet) addAll(node *yaml.Node) {
	for _, reference := range variable.FindAllStringSubmatch(node.Value, -1) {
		s.names.Store(reference[1], true)
	}
	for _, child := range node.Content {
		s.addAll(child)
	}
}

package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A value is a setting with the line that it stands on.
type value[T any] struct {
	value T
	line  int
}

// A template is text whose variables are left for whoever uses it.
type template string

// A token is text that guards something. Empty, it guards nothing.
type token string

// UnmarshalYAML expands the value. That comes after parsing, so a secret needs no
// quoting, and no error repeats it.
func (v *value[T]) UnmarshalYAML(node *yaml.Node) (err error) {
	v.line = node.Line
	if text, ok := any(&v.value).(*template); ok && node.Kind == yaml.ScalarNode {
		*text = template(node.Value)
		return nil
	}
	expanded := *node
	if expanded.Value, err = expand(node.Value); err != nil {
		return atLine(v.line, err)
	}
	if text, ok := any(&v.value).(*token); ok && node.Kind == yaml.ScalarNode {
		*text = token(expanded.Value)
		if name := variable.FindString(node.Value); name != "" && strings.TrimSpace(expanded.Value) == "" {
			return atLine(v.line, fmt.Errorf("%s is empty, which would turn the token off: set it, or remove this line", name))
		}
		return nil
	}
	if text, ok := any(&v.value).(*string); ok && node.Kind == yaml.ScalarNode {
		*text = expanded.Value
		return nil
	}
	if expanded.Value != node.Value {
		expanded.Tag, expanded.Style = "", 0 // it may be a number now
	}
	if expanded.Decode(&v.value) != nil {
		return atLine(v.line, fmt.Errorf("expected %s", v.expected()))
	}
	return nil
}

func (v *value[T]) expected() string {
	switch any(v.value).(type) {
	case float64:
		return "a number, such as 0.5"
	case bool:
		return "true or false"
	case int64:
		return "a whole number"
	case time.Duration:
		return "a duration, such as 30s or 10m"
	case schedule.Window:
		return "a window, such as Mon-Fri 18:00-08:00, Sat,Sun or 22:00-06:00"
	case detect.Polygon:
		return "a list of corners, such as [[0, 0], [0.5, 0], [0.5, 1]]"
	}
	return "text"
}

func atLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// lineOf returns the line of a nested key, or of as much of it as is spelt out.
func lineOf(mapping *yaml.Node, keys ...string) int {
	line := mapping.Line
	for _, key := range keys {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if mapping.Content[i].Value == key {
				line, mapping = mapping.Content[i].Line, mapping.Content[i+1]
				break
			}
		}
	}
	return line
}

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type \S+`)
	wrongKind  = regexp.MustCompile(`(?s)cannot unmarshal .*`)
)

// plainError returns the parser's first complaint, without Go's type names and
// without the value, which may be a secret.
func plainError(err error) error {
	typeErr, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return err
	}
	text := unknownKey.ReplaceAllString(typeErr.Errors[0], `unknown key "$1"`)
	return errors.New(wrongKind.ReplaceAllString(text, "wrong kind of value: compare with configs/oddcam.yaml"))
}

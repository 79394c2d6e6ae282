package settings

import (
	"encoding/json"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// plainKey needs no quoting. To have the library find that out takes it a whole document for each key.
var plainKey = regexp.MustCompile(`^[a-z]\w*(\.\w+)+$`)

// YAML writes the engine's configuration file: one dotted key a line, in order.
// Every string is quoted, so that no YAML parser takes it for a number, a date or a boolean.
// Callers may have added Go integers and []string to the map.
func (f Flat) YAML() ([]byte, error) {
	file := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range f.Keys() {
		value, err := node(f[key])
		if err != nil {
			return nil, fmt.Errorf("setting %q: %w", key, err)
		}
		name := yaml.Node{Kind: yaml.ScalarNode, Value: key}
		if !plainKey.MatchString(key) {
			if err := name.Encode(key); err != nil {
				return nil, fmt.Errorf("setting %q: %w", key, err)
			}
		}
		file.Content = append(file.Content, &name, value)
	}
	return yaml.Marshal(file)
}

func node(value any) (*yaml.Node, error) {
	switch value := value.(type) {
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}, nil
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.String()}, nil
	case []any:
		return sequence(value)
	case []string:
		return sequence(value)
	}
	var plain yaml.Node
	err := plain.Encode(value)
	return &plain, err
}

func sequence[T any](items []T) (*yaml.Node, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		child, err := node(item)
		if err != nil {
			return nil, err
		}
		list.Content = append(list.Content, child)
	}
	return list, nil
}

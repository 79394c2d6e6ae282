package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Difference is a field that has changed. From and To are for people; either is empty if the field is not set.
type Difference struct {
	Field string `json:"field"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
}

// The words that stand for a value which is not shown.
const (
	Opaque = "(set)"
	hidden = "(hidden)"
)

// Differences compares two values of one type as [Digest] does, and names the fields below path that differ.
// The items of a list go by their names if they have any.
func Differences(path string, was, is any) []Difference {
	return differences(nil, path, reflect.ValueOf(was), reflect.ValueOf(is))
}

func differences(found []Difference, path string, was, is reflect.Value) []Difference {
	if was.IsValid() && is.IsValid() && reflect.DeepEqual(was.Interface(), is.Interface()) || encoded(was) == encoded(is) {
		return found
	}
	before, wasWhole := members(was)
	after, isWhole := members(is)
	// An item that comes or goes is one difference.
	if item := strings.HasSuffix(path, "]") && was.IsValid() != is.IsValid(); !wasWhole && !isWhole && !item {
		all, known := maps.Clone(before), len(found)
		maps.Copy(all, after)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			found = differences(found, path+name, before[name], after[name])
		}
		if len(found) > known {
			return found
		}
	}
	return append(found, Difference{path, shown(path, was), shown(path, is)})
}

func encoded(v reflect.Value) string {
	if !v.IsValid() {
		return ""
	}
	return string(canonical(nil, v))
}

func bare(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}

// members splits a value under the steps that lead to its parts, unless it is to be taken whole.
func members(v reflect.Value) (parts map[string]reflect.Value, whole bool) {
	parts = map[string]reflect.Value{}
	switch v = bare(v); {
	case !v.IsValid():
	case v.Kind() == reflect.Map:
		for key, item := range v.Seq2() {
			parts["."+key.String()] = item
		}
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		for i, item := range v.Seq2() {
			name := fmt.Sprint(i)
			if field := item.FieldByName("Name"); field.Kind() == reflect.String && field.Len() > 0 {
				name = field.String()
			}
			parts["["+name+"]"] = item
		}
	case v.Kind() == reflect.Struct && !isPlain(v):
		for _, field := range fieldsOf(v.Type()) {
			parts["."+field.name] = v.FieldByIndex(field.index)
		}
	default:
		whole = true
	}
	return parts, whole
}

func isPlain(v reflect.Value) bool {
	return v.Type() == reflect.TypeFor[resource.Quantity]() || v.Type() == reflect.TypeFor[intstr.IntOrString]()
}

func shown(path string, v reflect.Value) string {
	if encoded(v) == "" {
		return ""
	}
	switch v = bare(v); {
	case !v.IsValid():
		return "null"
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Struct:
		var items []string
		for _, item := range v.Seq2() {
			items = append(items, shown(path, item))
		}
		if slices.Contains(items, hidden) {
			return hidden
		}
		return "[" + strings.Join(items, ", ") + "]"
	case isPlain(v):
		value := reflect.New(v.Type())
		value.Elem().Set(v)
		return fmt.Sprint(value.Interface())
	case v.Kind() == reflect.Struct, v.Kind() == reflect.Map, v.Kind() == reflect.Slice:
		return Opaque
	}
	if text := fmt.Sprint(v.Interface()); harmless(path, text) {
		return text
	}
	return hidden
}

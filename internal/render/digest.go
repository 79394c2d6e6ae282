package render

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Digest hashes a value in a way that no release of the operator or its libraries changes. Fields count by their
// JSON names, so each must have one of its own.
func Digest(value any) string {
	sum := sha256.Sum256(canonical(nil, reflect.ValueOf(value)))
	return hex.EncodeToString(sum[:12])
}

// canonical appends a value under its JSON names, in order, leaving out each field that is unset.
// JSON itself would not do: which empty fields Kubernetes' types write has changed between releases.
// An unset value encodes as the empty string. A pointer to one does not: "emptyDir: {}" means something.
func canonical(text []byte, v reflect.Value) []byte {
	if v.IsZero() {
		return text
	}
	if v.Kind() == reflect.Interface || slices.Contains(leafTypes, v.Type()) {
		switch value := v.Interface().(type) {
		case resource.Quantity:
			return canonical(text, reflect.ValueOf(value.MilliValue()))
		case intstr.IntOrString:
			return canonical(canonical(text, reflect.ValueOf(value.StrVal)), reflect.ValueOf(value.IntVal))
		case metav1.Time:
			return text
		}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return append(canonical(append(text, '('), v.Elem()), ')')
	case reflect.Slice, reflect.Map:
		items := make(map[string]reflect.Value, v.Len())
		for key, item := range v.Seq2() {
			if v.Kind() == reflect.Slice {
				items[strconv.FormatInt(key.Int(), 10)] = item
			} else {
				items[key.String()] = item
			}
		}
		for _, key := range slices.Sorted(maps.Keys(items)) {
			text = append(canonical(append(counted(text, key), '{'), items[key]), '}')
		}
		return text
	case reflect.Struct:
		for _, field := range fieldsOf(v.Type()) {
			before, opened := len(text), append(counted(text, field.name), '{')
			if text = canonical(opened, v.FieldByIndex(field.index)); len(text) > len(opened) {
				text = append(text, '}')
			} else {
				text = text[:before]
			}
		}
		return text
	case reflect.String:
		return counted(text, v.String())
	}
	return fmt.Append(text, v.Interface())
}

// leafTypes are the structs that count by their meaning, and not by their fields.
var leafTypes = []reflect.Type{reflect.TypeFor[resource.Quantity](), reflect.TypeFor[intstr.IntOrString](), reflect.TypeFor[metav1.Time]()}

func counted(text []byte, s string) []byte {
	return append(append(strconv.AppendInt(text, int64(len(s)), 10), ':'), s...)
}

type jsonField struct {
	name  string
	index []int
}

// knownFields holds fieldsOf for each type: reading tags costs more than all else in a digest.
var knownFields sync.Map

// fieldsOf lists a struct's fields in the order of their JSON names, those of an inline struct among them.
func fieldsOf(t reflect.Type) (fields []jsonField) {
	if known, ok := knownFields.Load(t); ok {
		return known.([]jsonField)
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case !field.IsExported():
		case name == "" && field.Type.Kind() == reflect.Struct:
			for _, inner := range fieldsOf(field.Type) {
				fields = append(fields, jsonField{inner.name, slices.Concat(field.Index, inner.index)})
			}
		default:
			fields = append(fields, jsonField{name, field.Index})
		}
	}
	slices.SortFunc(fields, func(a, b jsonField) int { return strings.Compare(a.name, b.name) })
	knownFields.Store(t, fields)
	return fields
}

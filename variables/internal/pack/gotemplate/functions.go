package gotemplate

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

type object = map[string]any

// implementations are the functions of Cluster API's templates, with a stable one in place of each that is not. Those of
// text/template that make text are here too, so that they can be charged. A function with no decision is left out.
var implementations = func() template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	roundDuration := all["durationRound"].(func(any) string)
	maps.Copy(all, template.FuncMap{
		"print": fmt.Sprint, "println": fmt.Sprintln, "printf": printf,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		"keys": keys, "values": values,
		// The CLI may run on another system than the hooks, and in another time zone.
		"osBase": path.Base, "osDir": path.Dir, "osClean": path.Clean, "osExt": path.Ext, "osIsAbs": path.IsAbs,
		"mustToDate": toDate,
		"toDate": func(layout, text string) time.Time {
			parsed, _ := toDate(layout, text) // Sprig gives the zero time for a text that does not match.
			return parsed
		},
		"durationRound": func(duration any) (string, error) {
			if _, isTime := duration.(time.Time); isTime {
				return "", errors.New("the time since a date differs from call to call; give it a duration")
			}
			return roundDuration(duration), nil
		},
		"merge":              ofDistinctMaps(ignoringError(all["merge"])),
		"mergeOverwrite":     ofDistinctMaps(ignoringError(all["mergeOverwrite"])),
		"mustMerge":          ofDistinctMaps(all["mustMerge"].(mergeFunction)),
		"mustMergeOverwrite": ofDistinctMaps(all["mustMergeOverwrite"].(mergeFunction)),
	})
	maps.DeleteFunc(all, func(name string, _ any) bool {
		_, decided := decisions[name]
		return !decided
	})
	return all
}()

func toDate(layout, text string) (time.Time, error) {
	return time.ParseInLocation(layout, text, time.UTC)
}

func keys(objects ...object) []string {
	names := []string{}
	for _, fields := range objects {
		names = append(names, slices.Sorted(maps.Keys(fields))...)
	}
	return names
}

func values(fields object) []any {
	list := []any{}
	for _, name := range keys(fields) {
		list = append(list, fields[name])
	}
	return list
}

var errPrintsAddress = errors.New("it would print an address in memory, which differs from call to call; use %v, and toString for a version or a date in a list")

// printf prints no address. Go does for %p, and for a pointer within a value under a verb such as %d.
func printf(format string, args ...any) (string, error) {
	if slices.ContainsFunc(verbs.FindAllString(format, -1), func(verb string) bool { return strings.HasSuffix(verb, "p") }) {
		return "", errPrintsAddress
	}
	plain := slices.Clone(args)
	var err error
	for i, arg := range args {
		if mayHoldPointer(reflect.ValueOf(arg)) {
			plain[i] = fmt.Sprint(arg)
		}
		visit(reflect.ValueOf(plain[i]), 0, func(part reflect.Value) {
			if mayHoldPointer(part) {
				err = errPrintsAddress
			}
		})
	}
	return fmt.Sprintf(format, plain...), err
}

func mayHoldPointer(value reflect.Value) bool {
	return value.Kind() == reflect.Pointer || value.Kind() == reflect.Struct
}

type mergeFunction = func(object, ...object) (any, error)

func ignoringError(merge any) mergeFunction {
	return func(into object, from ...object) (any, error) {
		return merge.(func(object, ...object) any)(into, from...), nil
	}
}

// ofDistinctMaps refuses to merge a map that is there twice. A merge changes maps in place and in any order, so the
// result would vary, or hold itself.
func ofDistinctMaps(merge mergeFunction) mergeFunction {
	return func(into object, from ...object) (any, error) {
		seen := map[uintptr]bool{}
		repeated := false
		visit(reflect.ValueOf(append([]object{into}, from...)), 0, func(part reflect.Value) {
			if part.Kind() == reflect.Map && !part.IsNil() {
				repeated = repeated || seen[part.Pointer()]
				seen[part.Pointer()] = true
			}
		})
		if repeated {
			return nil, errors.New("its arguments hold one map twice, so the result could differ from call to call; give it a deepCopy")
		}
		return merge(into, from...)
	}
}

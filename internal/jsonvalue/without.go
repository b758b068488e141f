package jsonvalue

// WithoutFields returns a copy of a value that lacks the matching fields, at any depth.
func WithoutFields(value any, matches func(name string, field any) bool) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = WithoutFields(item, matches)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			if !matches(name, field) {
				fields[name] = WithoutFields(field, matches)
			}
		}
		return fields
	}
	return value
}

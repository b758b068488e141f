package values

import (
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/truncate"
)

// Origin names a variable, and a field in it.
type Origin struct {
	// Variable is the name without a prefix. It may order the output, and appear in it.
	Variable string
	// Label is the name as the user wrote it, such as acmeNtp or values.ntp. It appears in messages only.
	Label string
	// Field continues the label, as in ".files[2]".
	Field string
	// From names the layers of a value that the Cluster did not give alone, as in "from entry a of VariablePack b".
	From string
	// HasPackLayer is true if an entry of a pack's values is among those layers.
	HasPackLayer bool
	// OwnFields has a line with the name of each field that the layers of the class and the Cluster set.
	OwnFields string
}

// withDots gives .flags[name] and .flags.name one form.
var withDots = strings.NewReplacer("[", ".", "]", "", `"`, "", "\n", ".\n")

// IsLeftToPack reports whether a pack gives the value, and neither the class nor the Cluster sets the field or a part of it.
func (o Origin) IsLeftToPack() bool {
	return o.HasPackLayer && !strings.Contains("\n"+withDots.Replace(o.OwnFields), "\n"+withDots.Replace(o.Field)+".")
}

// At returns the origin of a field further down, such as "files[2]" or "[0].name".
func (o Origin) At(field string) Origin {
	if field != "" && field[0] != '[' {
		o.Field += "."
	}
	o.Field += field
	return o
}

// WithField returns the origin of a field of the whole value, given as in ".files[2]".
func (o Origin) WithField(field string) Origin {
	o.Field = field
	return o
}

func (o Origin) String() string {
	if o.From != "" {
		return o.Label + o.Field + " (" + o.From + ")"
	}
	return o.Label + o.Field
}

// Problem is a reason why a value cannot work.
type Problem struct {
	Origin
	// Detail says what is wrong and what to do. It quotes no value.
	Detail string
	// Warning is true if the value is applied all the same.
	Warning bool
}

// Error is all that is wrong with a request's settings or values. Its text is the same on every call, whatever the
// order of the request, and quotes no value that could be secret.
type Error struct {
	// Variables are the sorted names, without a prefix, of the built-in variables at fault, and "pack" for any other.
	Variables []string
	message   string
}

func (e *Error) Error() string { return e.message }

// Report collects what is wrong, and where. The zero value is empty.
type Report struct {
	// places holds the control plane and the pools that each message applies to.
	places    map[string][]string
	variables []string
}

// Add records problems at a place, which is "" for the Cluster as a whole.
func (r *Report) Add(place string, problems ...Problem) {
	for _, p := range problems {
		r.AddMessage(place, p.String()+": "+p.Detail)
		r.variables = append(r.variables, p.Variable)
	}
}

// AddMessage records something that is not one variable's fault.
func (r *Report) AddMessage(place, message string) {
	if r.places == nil {
		r.places = map[string][]string{}
	}
	r.places[message] = append(r.places[message], place)
}

// Err returns an [*Error], or nil if nothing was recorded.
func (r *Report) Err() error {
	if len(r.places) == 0 {
		return nil
	}
	// The text ends up in a condition, whose length is limited.
	const maxMessages = 10
	return &Error{Variables: sortedSet(r.variables), message: strings.Join(truncate.List(r.Messages(), maxMessages), "\n")}
}

// Messages returns one sorted line for each distinct problem, with the places that have it.
func (r *Report) Messages() []string {
	const maxPlaces = 3
	const maxLength = 1000
	var messages []string
	for _, message := range slices.Sorted(maps.Keys(r.places)) {
		places := sortedSet(r.places[message])
		if len(message) > maxLength {
			message = strings.ToValidUTF8(message[:maxLength], "") + "..."
		}
		// What is wrong with the Cluster as a whole is wrong in each of its parts too.
		if places[0] != "" {
			message = "[" + strings.Join(truncate.List(places, maxPlaces), ", ") + "] " + message
		}
		messages = append(messages, message)
	}
	return messages
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

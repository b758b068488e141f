package variables

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"capivara.dev/capivara/variables/internal/kubeadm"
)

// Error is all that is wrong with a request's settings or values. Its text is the same on every call, whatever the
// order of the request, and quotes no value that could be secret.
type Error struct {
	// Variables are the plain names of the variables at fault, sorted.
	Variables []string
	message   string
}

func (e *Error) Error() string { return e.message }

// report gathers what is wrong, and where. The zero value is empty.
type report struct {
	// places holds the control plane and pools that each message applies to.
	places    map[string][]string
	variables []string
}

// add records problems at a place, which is empty for the Cluster as a whole.
func (r *report) add(place string, problems []kubeadm.Problem) {
	for _, p := range problems {
		r.addMessage(place, p.String()+": "+p.Detail)
		r.variables = append(r.variables, p.Variable)
	}
}

func (r *report) addSetting(key string, err error) {
	if err != nil {
		r.addMessage("", "setting "+key+": "+strings.ReplaceAll(err.Error(), "\n", " "))
	}
}

func (r *report) addMessage(place, message string) {
	if r.places == nil {
		r.places = map[string][]string{}
	}
	r.places[message] = append(r.places[message], place)
}

func (r *report) err() error {
	if len(r.places) == 0 {
		return nil
	}
	// The text ends up in a condition, which has a limit.
	const mostMessages, mostPlaces, longestMessage = 10, 3, 1000

	var messages []string
	for _, message := range slices.Sorted(maps.Keys(r.places)) {
		places := slices.DeleteFunc(sortedSet(r.places[message]), func(place string) bool { return place == "" })
		if len(message) > longestMessage {
			message = strings.ToValidUTF8(message[:longestMessage], "") + "..."
		}
		if len(places) > 0 {
			message = "[" + strings.Join(firstOf(places, mostPlaces), ", ") + "] " + message
		}
		messages = append(messages, message)
	}
	return &Error{Variables: sortedSet(r.variables), message: strings.Join(firstOf(messages, mostMessages), "\n")}
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func firstOf(list []string, n int) []string {
	if len(list) <= n {
		return list
	}
	return append(list[:n:n], fmt.Sprintf("and %d more", len(list)-n))
}

package plan

import (
	"slices"

	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	smdmerge "sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"capivara.dev/capivara/internal/jsonvalue"
)

// typedObject is the content of an object, with the schema by which server-side apply merges it.
type typedObject struct {
	*typed.TypedValue
	schema typed.ParseableType
	// fields are those that a manager owns once it has applied the object, with their parents.
	fields *smdpath.Set
}

// withSchema fails for content that the server would refuse, such as a list with two items of the same name.
func withSchema(schema typed.ParseableType, content any) (typedObject, error) {
	value, err := schema.FromUnstructured(content)
	if err != nil {
		return typedObject{}, err
	}
	fields, err := value.ToFieldSet()
	if err != nil {
		return typedObject{}, err
	}
	object := typedObject{TypedValue: value, schema: schema}
	object.fields = object.withParents(fields)
	return object, nil
}

// withParents adds the objects and lists that hold the fields, which managed fields leave out.
func (t typedObject) withParents(fields *smdpath.Set) *smdpath.Set {
	return fields.EnsureNamedFieldsAreMembers(t.Schema(), t.TypeRef())
}

// apply returns what is stored once the manifest is applied. It runs the API server's own code, but not through
// apimachinery's FieldManager. That needs the applier's name, and a schema of each API version that a manager has used.
//
// What webhooks have added stays unless the applier owns it. Any other field that seems to have no owner goes if the
// manifest lacks it, because it was applied under its name in another API version, or is a default of the schema.
func (o ownership) apply(stored, manifest typedObject, fromWebhooks *smdpath.Set) (map[string]any, error) {
	others := o.others
	claimed := stored.withParents(o.applier).Union(manifest.fields)
	onlyOfOthers := stored.withParents(others).Difference(claimed)
	applied := stored.fields.RecursiveDifference(onlyOfOthers).Difference(fromWebhooks).Union(o.applier)
	if o.clientSide {
		// Sending a whole list is the same as being the only owner of all its items.
		lists := listsIn(claimed)
		others = others.RecursiveDifference(lists)
		applied = applied.Union(stored.fields.Difference(stored.fields.RecursiveDifference(lists)))
	}

	const version, applier = "only", "applier"
	managers := smdpath.ManagedFields{
		applier:  smdpath.NewVersionedSet(applied, version, true),
		"others": smdpath.NewVersionedSet(others, version, true),
	}
	updater := (&smdmerge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	merged, _, err := updater.Apply(stored.TypedValue, manifest.TypedValue, version, managers, applier, true)
	if err != nil {
		return nil, err
	}

	// An object that has lost its last field is now null. It goes, unless the manifest spells it out.
	isNull := func(_ string, field any) bool { return field == nil }
	merged, err = stored.schema.FromUnstructured(jsonvalue.WithoutFields(merged.AsValue().Unstructured(), isNull))
	if err != nil {
		return nil, err
	}
	merged, err = merged.Merge(manifest.TypedValue)
	if err != nil {
		return nil, err
	}
	content, _ := merged.AsValue().Unstructured().(map[string]any)
	return content, nil
}

// listsIn returns the outermost lists that have items among the fields.
func listsIn(fields *smdpath.Set) *smdpath.Set {
	lists := smdpath.NewSet()
	for path := range fields.All() {
		if i := slices.IndexFunc(path, func(step smdpath.PathElement) bool { return step.FieldName == nil }); i > 0 {
			lists.Insert(path[:i])
		}
	}
	return lists
}

// oneVersion is the converter for objects that are all in one API version.
type oneVersion struct{}

func (oneVersion) Convert(object *typed.TypedValue, _ smdpath.APIVersion) (*typed.TypedValue, error) {
	return object, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }

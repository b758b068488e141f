package expression

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"capivara.dev/capivara/internal/suggest"
)

type props = clusterv1.JSONSchemaProps

// Check type-checks the expression against the schemas of self and of some variables. Other variables may have any
// type. It returns a schema of the result, in which anyOf lists alternatives and no type means any.
func (e *Expression) Check(self props, vars map[string]props) (props, error) {
	// A number is an int if it is written without a fraction.
	checked, p, err := e.check(self, vars, types.DynType)
	if err != nil {
		return props{}, err
	}
	if (numberFinder{checked, map[string]props{selfName: self, varsName: {Properties: vars}}}).dividesNumber() {
		err = errDividesNumber
	} else if strings.Contains(e.source, "/") {
		whole, _, wholeErr := e.check(self, vars, types.IntType, mixedArithmetic()...)
		fractional, _, fractionalErr := e.check(self, vars, types.DoubleType, mixedArithmetic()...)
		if wholeErr == nil && fractionalErr == nil {
			err = checkDivisions(whole, fractional)
		}
	}
	return p.schemaOf(checked, checked.Expr()), err
}

// check gives each value of the type number the type in number.
func (e *Expression) check(self props, vars map[string]props, number *types.Type, more ...cel.EnvOption) (*ast.AST, *typeProvider, error) {
	base, err := libraries()
	if err != nil {
		return nil, nil, err
	}
	all := maps.Clone(vars)
	for _, name := range e.Reads.Variables {
		all[name] = vars[name]
	}
	p := &typeProvider{Provider: base.CELTypeProvider(), number: number, objects: map[string]props{}, nearest: map[string]string{}}
	env, err := base.Extend(append(more, cel.CustomTypeProvider(p),
		cel.Variable(selfName, p.typeOf(selfName, self)),
		cel.Variable(varsName, p.typeOf(varsName, props{Type: "object", Properties: all, XPreserveUnknownFields: new(e.Reads.AllVariables)})),
		cel.Variable(builtinName, p.typeOf(builtinName, BuiltinSchema())),
		cel.Variable(versionName, cel.StringType),
	)...)
	if err != nil {
		return nil, nil, err
	}
	checked, issues := env.Compile(e.source)
	if issues.Err() != nil {
		return nil, nil, describeIssues(issues, p.hint)
	}
	return checked.NativeRep(), p, nil
}

// BuiltinSchema describes Cluster API's variable builtin.
var BuiltinSchema = sync.OnceValue(func() props { return schemaOfGoType(reflect.TypeFor[runtimehooksv1.Builtins]()) })

func schemaOfGoType(t reflect.Type) props {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOfGoType(t.Elem())
	case reflect.Slice:
		return props{Type: "array", Items: new(schemaOfGoType(t.Elem()))}
	case reflect.Map:
		return props{Type: "object", AdditionalProperties: new(schemaOfGoType(t.Elem()))}
	case reflect.Struct:
		object := props{Type: "object", Properties: map[string]props{}}
		for f := range t.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			object.Properties[name] = schemaOfGoType(f.Type)
		}
		return object
	case reflect.String:
		return props{Type: "string"}
	case reflect.Int32, reflect.Int64:
		return props{Type: "integer"}
	default:
		return props{}
	}
}

// typeProvider gives CEL the types of plain JSON. Kubernetes' provider would escape field names, and make timestamps
// and bytes of strings, which a program here does not do.
type typeProvider struct {
	types.Provider
	number *types.Type
	// objects are by their type's name, and nearest by the name of a field that was not found.
	objects map[string]props
	nearest map[string]string
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (p *typeProvider) typeOf(path string, s props) *types.Type {
	switch {
	case s.Type == "string":
		return types.StringType
	case s.Type == "integer":
		return types.IntType
	case s.Type == "boolean":
		return types.BoolType
	case s.Type == "array":
		return types.NewListType(p.typeOf(path+"[]", ptr.Deref(s.Items, props{})))
	case s.Type == "number":
		return p.number
	case s.Type != "object":
		return types.DynType
	case s.AdditionalProperties != nil:
		return types.NewMapType(types.StringType, p.typeOf(path+"[]", *s.AdditionalProperties))
	}
	// A field such as "ssh-key" can only be read with an index, which CEL allows on maps alone.
	needsIndex := slices.ContainsFunc(slices.Collect(maps.Keys(s.Properties)), func(name string) bool { return !identifier.MatchString(name) })
	if needsIndex || ptr.Deref(s.XPreserveUnknownFields, false) {
		return types.NewMapType(types.StringType, types.DynType)
	}
	name := "object " + path
	p.objects[name] = s
	return types.NewObjectType(name)
}

func (p *typeProvider) FindStructType(name string) (*types.Type, bool) {
	if _, found := p.objects[name]; found {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return p.Provider.FindStructType(name)
}

func (p *typeProvider) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	object, found := p.objects[name]
	if !found {
		return p.Provider.FindStructFieldType(name, field)
	}
	s, found := object.Properties[field]
	if !found {
		p.nearest[field] = suggest.Nearest(field, slices.Collect(maps.Keys(object.Properties)))
		return nil, false
	}
	return &types.FieldType{Type: p.typeOf(strings.TrimPrefix(name, "object ")+"."+field, s)}, true
}

func (p *typeProvider) hint(message string) string {
	if nearest := p.nearest[strings.Trim(strings.TrimPrefix(message, "undefined field "), "'")]; nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// schemaOf looks into literals, since the type of a map does not tell its keys.
func (p *typeProvider) schemaOf(tree *ast.AST, e ast.Expr) props {
	alternatives := func(expressions []ast.Expr) props {
		var s props
		for _, alternative := range expressions {
			s.AnyOf = append(s.AnyOf, p.schemaOf(tree, alternative))
		}
		return s
	}
	t := tree.GetType(e.ID())
	switch function := e.AsCall().FunctionName(); {
	case function == operators.Conditional:
		return alternatives(e.AsCall().Args()[1:])
	case function == operators.Add && t.Kind() == types.ListKind:
		return alternatives(e.AsCall().Args())
	case e.Kind() == ast.ComprehensionKind && t.Kind() == types.ListKind && e.AsComprehension().Result().AsIdent() == e.AsComprehension().AccuVar():
		return p.schemaOf(tree, e.AsComprehension().LoopStep())
	case e.Kind() == ast.ListKind && len(e.AsList().OptionalIndices()) == 0:
		return props{Type: "array", Items: new(alternatives(e.AsList().Elements()))}
	case e.Kind() == ast.MapKind:
		object := props{Type: "object", Properties: map[string]props{}}
		for _, entry := range e.AsMap().Entries() {
			key, isName := entry.AsMapEntry().Key().AsLiteral().(types.String)
			if isName && entry.AsMapEntry().IsOptional() {
				object.Properties[string(key)] = props{}
			} else if isName {
				object.Properties[string(key)] = p.schemaOf(tree, entry.AsMapEntry().Value())
			}
		}
		return object
	}
	return p.schemaOfType(t)
}

func (p *typeProvider) schemaOfType(t *types.Type) props {
	switch t.Kind() {
	case types.DynKind, types.AnyKind, types.TypeParamKind:
		return props{}
	case types.BoolKind:
		return props{Type: "boolean"}
	case types.IntKind, types.UintKind:
		return props{Type: "integer"}
	case types.DoubleKind:
		return props{Type: "number"}
	case types.ListKind:
		return props{Type: "array", Items: new(p.schemaOfType(t.Parameters()[0]))}
	case types.MapKind:
		return props{Type: "object", AdditionalProperties: new(p.schemaOfType(t.Parameters()[1]))}
	default:
		if object, found := p.objects[t.TypeName()]; found {
			return object
		}
		// That is string, or a type that JSON lacks and that therefore fits no field.
		return props{Type: t.TypeName()}
	}
}

// Package extract moves the variables and inline patches of a ClusterClass into a VariablePack. It is `capivara extract`,
// without its flags.
//
// The class's patches are split into operations. Each becomes an entry of the pack's variables, with CEL from package
// translate, or else stays a patch. Package proof then compares the printed result with the class, and whatever it finds
// fault with is converted no more.
package extract

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"capivara.dev/capivara/internal/cli"
	"capivara.dev/capivara/internal/cli/mask"
)

// Input says which class to extract.
type Input struct {
	cli.Input
	// Config, if not nil, is for the management cluster that is read in place of files.
	Config *rest.Config
	// Class is NAME or NAMESPACE/NAME. It may be empty if only one class in the files has anything to extract.
	Class string
	// PackName defaults to the class's name with a version.
	PackName string
}

// Result is the packs and the class that uses them. It is not masked.
type Result struct {
	// YAML has the packs and then the class, and Objects has the same.
	YAML    []byte
	Objects []*unstructured.Unstructured
	Report  Report
}

// Extract returns a result only if it has been shown to equal the class.
func Extract(ctx context.Context, in Input) (*Result, error) {
	result, err := extract(ctx, in)
	if err != nil {
		return nil, errors.New(mask.Text(err.Error()))
	}
	return result, nil
}

func extract(ctx context.Context, in Input) (*Result, error) {
	s, err := read(ctx, in)
	if err != nil {
		return nil, err
	}
	d, err := newDecider(ctx, s)
	if err != nil {
		return nil, s.origin.Errorf("%w", err)
	}
	c, err := d.decide(ctx)
	if err != nil {
		return nil, s.origin.Errorf("cannot be extracted without a change: %w", err)
	}
	result := &Result{YAML: c.text()}
	objects, err := parse(result.YAML)
	if err != nil {
		return nil, fmt.Errorf("reading the result: %w", err)
	}
	for _, object := range objects {
		result.Objects = append(result.Objects, object.Unstructured)
	}
	if err := s.checkPackNames(objects); err != nil {
		return nil, err
	}
	result.Report = d.report(ctx, c, result.Objects)
	return result, nil
}

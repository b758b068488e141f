package topology

import (
	"context"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"capivara.dev/capivara/variables"
)

// explainKey holds a value for the hooks' field Explain in a context, which passes through Cluster API's generator.
type explainKey struct{}

func explainerOf(ctx context.Context) func(context.Context, *variables.Explanation) {
	explain, _ := ctx.Value(explainKey{}).(func(context.Context, *variables.Explanation))
	return explain
}

// Explain generates a defaulted Cluster, and returns what each of Capivara's patches says about its values.
func (c *Class) Explain(ctx context.Context, cluster *clusterv1.Cluster) (explanations []*variables.Explanation, warnings []string, err error) {
	ctx = context.WithValue(ctx, explainKey{}, func(_ context.Context, e *variables.Explanation) { explanations = append(explanations, e) })
	state, err := c.Generate(ctx, cluster, nil)
	if err != nil {
		return nil, nil, err
	}
	return explanations, state.Warnings, nil
}

package percluster

import (
	"context"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// WhileLeading registers metrics while this replica leads, so that a sum over replicas counts each object once.
func WhileLeading(collector prometheus.Collector) manager.RunnableFunc {
	return func(ctx context.Context) error {
		if err := metrics.Registry.Register(collector); err != nil {
			return fmt.Errorf("registering the controllers' metrics: %w", err)
		}
		defer metrics.Registry.Unregister(collector)
		<-ctx.Done()
		return nil
	}
}

package rolloutpolicy

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
)

var (
	haltedMetric = prometheus.NewDesc("capivara_rollout_halted",
		"1 while a failure has halted the rollout of a RolloutPolicy, and otherwise 0. Only the leader reports it.",
		[]string{"policy"}, nil)
	clustersMetric = prometheus.NewDesc("capivara_rollout_clusters",
		"Number of Clusters in each wave of a RolloutPolicy, by their state. Only the leader reports it.",
		[]string{"policy", "wave", "state"}, nil)
)

// policyMetrics reads the cached policies at each scrape.
type policyMetrics struct {
	policies client.Reader
}

func (policyMetrics) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- haltedMetric
	descriptions <- clustersMetric
}

func (m policyMetrics) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var policies v1alpha1.RolloutPolicyList
	if err := m.policies.List(ctx, &policies, client.UnsafeDisableDeepCopy); err != nil {
		return // An error would fail the whole scrape, the hooks' metrics included.
	}
	for _, policy := range policies.Items {
		halted := 0.0
		if meta.IsStatusConditionTrue(policy.Status.Conditions, v1alpha1.HaltedCondition) {
			halted = 1
		}
		samples <- prometheus.MustNewConstMetric(haltedMetric, prometheus.GaugeValue, halted, policy.Name)
		for _, wave := range policy.Status.Waves {
			for state, count := range map[string]int32{
				"UpToDate": wave.UpToDate, "RollingOut": wave.RollingOut, "Waiting": wave.Waiting, "Failed": wave.Failed, "LeftOut": wave.LeftOut,
			} {
				samples <- prometheus.MustNewConstMetric(clustersMetric, prometheus.GaugeValue, float64(count), policy.Name, wave.Name, state)
			}
		}
	}
}

package rolloutpolicy

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/api/v1alpha1"
)

var (
	haltedMetric = prometheus.NewDesc("capivara_rollout_halted",
		"1 while a failure has halted the rollout of a RolloutPolicy, and otherwise 0. Only the leader reports it.",
		[]string{"policy"}, nil)
	readyMetric = prometheus.NewDesc("capivara_rollout_ready",
		"1 if a RolloutPolicy is Ready, and 0 if it is not, or if a class names it and it does not exist. Only the leader reports it.",
		[]string{"policy"}, nil)
	clustersMetric = prometheus.NewDesc("capivara_rollout_clusters",
		"Number of Clusters in each wave of a RolloutPolicy, by their state. Only the leader reports it.",
		[]string{"policy", "wave", "state"}, nil)
)

// policyMetrics reads the cached policies and classes at each scrape.
type policyMetrics struct {
	policies client.Reader
	classes  *classes
}

func (policyMetrics) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- haltedMetric
	descriptions <- readyMetric
	descriptions <- clustersMetric
}

func (m policyMetrics) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var policies v1alpha1.RolloutPolicyList
	if err := m.policies.List(ctx, &policies, client.UnsafeDisableDeepCopy); err != nil {
		return // An error would fail the whole scrape, the hooks' metrics included.
	}
	missing := sets.New[string]()
	all, _ := m.classes.list(ctx) // The policies that exist are reported all the same.
	for _, c := range all {
		if c.policy != "" {
			missing.Insert(c.policy)
		}
	}
	for _, policy := range policies.Items {
		missing.Delete(policy.Name)
		samples <- conditionSample(haltedMetric, &policy, v1alpha1.HaltedCondition)
		samples <- conditionSample(readyMetric, &policy, v1alpha1.ReadyCondition)
		for _, wave := range policy.Status.Waves {
			for state, count := range map[string]int32{
				"UpToDate": wave.UpToDate, "RollingOut": wave.RollingOut, "Waiting": wave.Waiting, "Failed": wave.Failed, "LeftOut": wave.LeftOut,
			} {
				samples <- prometheus.MustNewConstMetric(clustersMetric, prometheus.GaugeValue, float64(count), policy.Name, wave.Name, state)
			}
		}
	}
	for name := range missing {
		samples <- prometheus.MustNewConstMetric(readyMetric, prometheus.GaugeValue, 0, name)
	}
}

func conditionSample(metric *prometheus.Desc, policy *v1alpha1.RolloutPolicy, conditionType string) prometheus.Metric {
	value := 0.0
	if meta.IsStatusConditionTrue(policy.Status.Conditions, conditionType) {
		value = 1
	}
	return prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, policy.Name)
}

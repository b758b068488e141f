package packcache

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"capivara.dev/capivara/api/v1alpha1"
)

var (
	syncedMetric = prometheus.NewDesc("capivara_pack_cache_synced",
		"1 once this replica has read the VariablePacks and the names of the CRDs, otherwise 0.", nil, nil)
	crdsMetric = prometheus.NewDesc("capivara_pack_cache_crds",
		"Number of CRDs whose schemas this replica holds.", nil, nil)
	packsMetric = prometheus.NewDesc("capivara_packs",
		"Number of VariablePacks by the status of their Ready condition. Every replica reports it.", []string{"ready"}, nil)
)

// Describe implements prometheus.Collector.
func (*Cache) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- syncedMetric
	descriptions <- crdsMetric
	descriptions <- packsMetric
}

// Collect implements prometheus.Collector.
func (c *Cache) Collect(samples chan<- prometheus.Metric) {
	// A scrape does not wait for the cache.
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	packs, _ := c.Objects(ended)
	counts := map[metav1.ConditionStatus]float64{metav1.ConditionTrue: 0, metav1.ConditionFalse: 0, metav1.ConditionUnknown: 0}
	for _, pack := range packs {
		status := metav1.ConditionUnknown
		if ready := meta.FindStatusCondition(pack.Status.Conditions, v1alpha1.ReadyCondition); ready != nil {
			status = ready.Status
		}
		counts[status]++
	}
	for status, count := range counts {
		samples <- prometheus.MustNewConstMetric(packsMetric, prometheus.GaugeValue, count, string(status))
	}

	c.mu.Lock()
	crds := len(c.targeted) + c.recent.Len()
	synced := 0.0
	if c.packs != nil && c.crdVersions != nil {
		synced = 1
	}
	c.mu.Unlock()
	samples <- prometheus.MustNewConstMetric(syncedMetric, prometheus.GaugeValue, synced)
	samples <- prometheus.MustNewConstMetric(crdsMetric, prometheus.GaugeValue, float64(crds))
}

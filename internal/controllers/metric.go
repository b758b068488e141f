package controllers

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var clustersMetric = prometheus.NewDesc("capivara_clusters",
	"Number of Clusters by the status of Capivara's conditions. Only the leader reports it.",
	[]string{"condition", "status"}, nil)

// conditionMetric counts the cached Clusters at each scrape, so the count is never out of date.
type conditionMetric struct {
	clusters client.Reader
}

func (conditionMetric) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- clustersMetric }

func (m conditionMetric) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var clusters clusterv1.ClusterList
	if err := m.clusters.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return // An error would fail the whole scrape, the hooks' metrics included.
	}
	for _, conditionType := range conditionTypes {
		counts := map[metav1.ConditionStatus]float64{metav1.ConditionTrue: 0, metav1.ConditionFalse: 0, metav1.ConditionUnknown: 0}
		for i := range clusters.Items {
			if condition := conditions.Get(&clusters.Items[i], conditionType); condition != nil {
				counts[condition.Status]++
			}
		}
		for status, count := range counts {
			samples <- prometheus.MustNewConstMetric(clustersMetric, prometheus.GaugeValue, count, conditionType, string(status))
		}
	}
}

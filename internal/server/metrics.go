package server

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"capivara.dev/capivara/handlers"
	"capivara.dev/capivara/internal/version"
	"capivara.dev/capivara/variables"
)

// result is how a hook call ended.
type result string

const (
	resultSuccess result = "success"
	// resultFailure is a Failure response, as for a bad value.
	resultFailure result = "failure"
	resultPanic   result = "panic"
	// resultRefused is a request that reached no handler: malformed, too large, too slow, or sent while the server was busy.
	resultRefused result = "refused"
)

// metrics describe the hooks and the process. No label takes its value from a request.
type metrics struct {
	calls            *prometheus.CounterVec
	duration         *prometheus.HistogramVec
	variableFailures *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer, build version.Info, certificateExpiry func() time.Time) *metrics {
	factory := promauto.With(registry)
	factory.NewGauge(prometheus.GaugeOpts{
		Name: "capivara_build_info",
		Help: "Always 1, with what this binary was built from as labels.",
		ConstLabels: prometheus.Labels{
			"version": build.Version, "commit": build.Commit, "cluster_api_version": build.ClusterAPI, "go_version": build.Go,
		},
	}).Set(1)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "capivara_certificate_expiry_timestamp_seconds",
		Help: "When the serving certificate in use expires.",
	}, func() float64 { return float64(certificateExpiry().Unix()) })

	m := &metrics{
		calls: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "capivara_hook_calls_total",
			Help: "Hook calls by handler and result: success, failure, panic or refused.",
		}, []string{"handler", "result"}),
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "capivara_hook_duration_seconds",
			Help:    "Time from a call's headers to its answer, for calls that were not refused.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10},
		}, []string{"handler"}),
		variableFailures: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "capivara_variable_failures_total",
			Help: "Hook calls that failed because of a variable, by its name without any prefix.",
		}, []string{"variable"}),
	}
	// A series that first appears at 1 shows no increase, so each series starts at 0.
	for _, handler := range []string{discoveryName, handlers.DiscoverVariablesName, handlers.GeneratePatchesName} {
		m.duration.WithLabelValues(handler)
		for _, r := range []result{resultSuccess, resultFailure, resultPanic, resultRefused} {
			m.calls.WithLabelValues(handler, string(r))
		}
	}
	for _, variable := range variables.Catalogue() {
		m.variableFailures.WithLabelValues(variable.Name)
	}
	return m
}

func (m *metrics) count(handler string, r result, took time.Duration, failedVariables []string) {
	m.calls.WithLabelValues(handler, string(r)).Inc()
	if r != resultRefused {
		m.duration.WithLabelValues(handler).Observe(took.Seconds())
	}
	for _, name := range failedVariables {
		m.variableFailures.WithLabelValues(name).Inc()
	}
}

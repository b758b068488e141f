// This module pins the providers whose CRDs the tests read. Nothing imports their code, so do not run go mod tidy here.
module capivara.dev/capivara/hack/providers

go 1.26.0

require (
	sigs.k8s.io/cluster-api-provider-aws/v2 v2.11.1
	sigs.k8s.io/cluster-api-provider-azure v1.26.0
	sigs.k8s.io/cluster-api-provider-gcp v1.12.0
	sigs.k8s.io/cluster-api-provider-vsphere v1.16.1
)

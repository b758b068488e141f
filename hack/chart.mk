bin/helm: hack/helm/go.mod
	go -C hack/helm build -o $(CURDIR)/$@ helm.sh/helm/v4/cmd/helm

# Reads the output of go mod download -json. It prints the module's folder.
dir-of-module = sed -n 's/^.*"Dir": "\(.*\)",$$/\1/p'

# Downloads a module, outside ours so that go.sum stays as it is, and prints its folder.
module-dir = $$(go -C / mod download -json $(1) | $(dir-of-module))

# The real schemas of the kinds that the chart uses.
bin/crds: hack/chart.mk
	rm -rf $@ $@.new && mkdir -p $@.new
	cd "$(call module-dir,github.com/cert-manager/cert-manager@v1.21.3)/deploy/crds" && \
	  cp *_certificates.yaml *_issuers.yaml "$(CURDIR)/$@.new"
	cd "$(call module-dir,github.com/prometheus-operator/prometheus-operator@v0.93.1)/example/prometheus-operator-crd" && \
	  cp *_servicemonitors.yaml *_prometheusrules.yaml "$(CURDIR)/$@.new"
	mv $@.new $@

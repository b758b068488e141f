# Copies the CRDs of some kinds from a module that hack/providers pins. The arguments are the provider's name in packs,
# the module, its folder of CRDs, and the kinds.
define provider-crds
mkdir -p $@.new/$(1)
cd "$$(go -C hack/providers mod download -json $(2) | $(dir-of-module))/$(3)" && cp $(4:%=*_%.yaml) "$(CURDIR)/$@.new/$(1)"
endef

bin/provider-crds: hack/providers/go.mod hack/providers.mk
	rm -rf $@ $@.new
	$(call provider-crds,aws,sigs.k8s.io/cluster-api-provider-aws/v2,config/crd/bases,awsclustertemplates awsmachinetemplates)
	$(call provider-crds,azure,sigs.k8s.io/cluster-api-provider-azure,config/crd/bases,azureclusters azureclustertemplates azuremachinetemplates)
	$(call provider-crds,gcp,sigs.k8s.io/cluster-api-provider-gcp,config/crd/bases,gcpclustertemplates gcpmachinetemplates)
	$(call provider-crds,vsphere,sigs.k8s.io/cluster-api-provider-vsphere,config/default/crd/bases,vsphereclustertemplates vspheremachinetemplates)
	mv $@.new $@

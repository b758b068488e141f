#!/bin/sh
# Takes the Docker provider's KubeProxyConfiguration out of kubeadm's file. Capivara's has its one setting too, and kubeadm
# takes only one. A document with any other setting stays, and kube-proxy.sh then stops the boot.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}

for config in "$root/run/kubeadm/kubeadm.yaml" "$root/etc/kubeadm.yml"; do
  grep -qs '^kind: InitConfiguration' "$config" || continue
  others=$(awk '
    function flush() {
      if (words !~ /^apiVersion:[^:]*kind:KubeProxyConfigurationconntrack:maxPerCore:0$/) printf "%s", document
      document = words = ""
    }
    /^---/ { flush() }
    { document = document $0 "\n" }
    !/^(---| *#)/ { gsub(/ /, ""); words = words $0 }
    END { flush() }' "$config")
  printf '%s\n' "$others" >"$config"
done

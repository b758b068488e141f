#!/bin/sh
# Adds to NO_PROXY what only the node knows: the control plane endpoint and its own addresses.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}
file=$root/etc/capivara/proxy.env

endpoints() {
  for config in /run/kubeadm/kubeadm.yaml /run/kubeadm/kubeadm-join-config.yaml /etc/kubeadm.yml; do
    [ -f "$root$config" ] || continue
    cat "$root$config"
    # With file discovery, the endpoint is in the kubeconfig that the configuration names.
    discovery=$(sed -n 's/^ *kubeConfigPath: *//p' "$root$config")
    [ ! -f "$root$discovery" ] || cat "$root$discovery"
  done | tr -d "\"'" | sed -En 's#^ *(controlPlaneEndpoint|apiServerEndpoint|server): *(https://)?(\[([^]]+)]|([^:/ ]+)).*#\4\5#p'
}

addresses() {
  ip -o address show scope global | awk '{ sub("/.*", "", $4); print $4 }'
}

found=$(endpoints)
if [ -z "$found" ]; then
  echo "capivara: kubeadm's configuration names no control plane endpoint to keep from the proxy" >&2
  exit 1
fi
direct=$(sed -n "s/^NO_PROXY='\(.*\)'/\1/p" "$file")
for host in $found $(addresses); do
  case ,$direct, in
  *,"$host",*) ;;
  *) direct=$direct,$host ;;
  esac
done
sed -Ei "s#^(NO_PROXY|no_proxy)=.*#\1='$direct'#" "$file"

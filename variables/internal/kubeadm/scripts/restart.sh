#!/bin/sh
# Restarts the container runtime, so that it reads new certificates, drop-ins and configuration.
# The kubelet needs no restart: kubeadm starts it afterwards.
set -eu

systemctl daemon-reload
for unit in containerd.service crio.service; do
  if [ "$(systemctl show --property=LoadState "$unit")" = LoadState=loaded ]; then
    # Under Ignition this runs inside kubeadm.service, which often has Requires=containerd.service.
    # An ordinary restart would restart that unit too, and with it this script, for ever.
    systemctl try-restart --job-mode=ignore-dependencies "$unit"
  fi
done

#!/bin/sh
# Goes before a script that runs containerd, and makes that the program that the unit runs. The one on the PATH may be
# another version, which cannot read the configuration. It is used only if the unit starts containerd through a wrapper.
containerd() {
  program=$(systemctl show --property=ExecStart containerd.service | sed -n 's#.*{ path=\(/[^ ]*/containerd\) ;.*#\1#p')
  if [ -n "$program" ]; then
    "${CAPIVARA_ROOT:-}$program" "$@"
  else
    command containerd "$@"
  fi
}

#!/bin/sh
# Replaces each path in the authentication configuration's certificateAuthority with the certificates in that file.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}
config=$root/etc/kubernetes/capivara/authentication.yaml

filled=$(awk -v root="$root" '
  /^    certificateAuthority: \// {
    file = root $2
    found = 0
    print "    certificateAuthority: |"
    # Only the lines of PEM are taken, so that nothing in a Secret can become YAML.
    while ((getline line < file) > 0) {
      sub(/\r$/, "", line)
      if (line ~ /^(-----(BEGIN|END) CERTIFICATE-----|[A-Za-z0-9+\/=]+)$/) print "      " line
      if (line ~ /^-----END CERTIFICATE/) found = 1
    }
    if (!found) {
      print "capivara: " file " holds no PEM certificate" > "/dev/stderr"
      exit 1
    }
    next
  }
  { print }' "$config")
printf '%s\n' "$filled" >"$config"

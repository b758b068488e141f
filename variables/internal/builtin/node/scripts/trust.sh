#!/bin/sh
# Puts the certificates into the system's trust store.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}

suffix=crt update=update-ca-certificates
if grep -Eqs '^ID="?flatcar' "$root/etc/os-release"; then
  store=/etc/ssl/certs suffix=pem
elif [ -d "$root/etc/pki/ca-trust/source" ]; then
  store=/etc/pki/ca-trust/source/anchors update=update-ca-trust
elif [ -d "$root/etc/pki/trust" ]; then
  store=/etc/pki/trust/anchors
elif [ -f "$root/etc/ca-certificates.conf" ]; then
  store=/usr/local/share/ca-certificates
else
  echo "capivara: this image has no trust store of the Debian, Red Hat, SUSE or Flatcar kind" >&2
  exit 1
fi

umask 022
mkdir -p "$root$store"
for bundle in "$root"/etc/capivara/trusted-cas/*.crt; do
  # One file for each certificate, since OpenSSL's index skips bundles. Anything else in the file is left behind.
  awk -v to="$root$store/capivara-$(basename "$bundle" .crt)" -v suffix="$suffix" '
    { sub(/\r$/, "") }
    /^-----BEGIN CERTIFICATE-----/ { out = to "-" (++begun) "." suffix }
    out { print > out }
    out && /^-----END CERTIFICATE-----/ { close(out); out = ""; ended++ }
    END { exit !ended || ended != begun }' "$bundle" || {
    echo "capivara: $bundle does not hold whole PEM certificates" >&2
    exit 1
  }
done
"$update"

#!/bin/sh
# Copies a staged file to its place. The arguments are its mode, its owner, and its path without the first slash.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}

# A new folder belongs to the owner of the one above it, so that a user can still write in their own home.
make_folder() {
  [ ! -d "$1" ] || return 0
  make_folder "$(dirname "$1")"
  mkdir -m 755 "$1"
  chown --reference="$(dirname "$1")" "$1"
}

make_folder "$(dirname "$root/$3")"
install -T -m 600 "$root/etc/capivara/staged/$3" "$root/$3"
chown "$2" "$root/$3" || {
  echo "capivara: /$3 cannot belong to $2; name an account of the image or of users" >&2
  exit 1
}
chmod "$1" "$root/$3"

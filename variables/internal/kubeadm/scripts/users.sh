#!/bin/sh
# Checks the accounts named in the arguments. cloud-init only logs that it could not make one, and skips all later ones.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}

fail() {
  echo "capivara: $*" >&2
  exit 1
}

for user; do
  # Ignition stops the boot itself, and the Docker provider, which only imitates cloud-init, makes no account.
  if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
    fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
  fi
  command -v visudo >/dev/null || continue
  for file in "$root"/etc/sudoers.d/*; do
    if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
      fail "sudo cannot read a rule in $file"
    fi
  done
done

# This also covers the image's default user, whose name is not known here, and keys that could not be written.
if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
  fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
fi

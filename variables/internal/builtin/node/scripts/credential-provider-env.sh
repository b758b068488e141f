#!/bin/sh
# Replaces a plugin's link with a script that sets variables from files and then runs the plugin. The arguments are pairs:
# a plugin's name, and its NAME=SECRET/KEY with spaces between them. The schema allows no special character in any of these.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}

wrapper() {
  echo '#!/bin/sh'
  for assignment in $2; do
    echo "export ${assignment%%=*}=\"\$(cat '$root/etc/capivara/credential-provider-secrets/${assignment#*=}')\""
  done
  echo "exec '$1' \"\$@\""
}

while [ $# != 0 ]; do
  link=$root/etc/capivara/credential-providers/$1
  if [ -L "$link" ]; then
    program=$(readlink "$link")
    rm "$link"
    wrapper "$program" "$2" >"$link"
    chmod 700 "$link"
  fi
  shift 2
done

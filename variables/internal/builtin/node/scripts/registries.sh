#!/bin/sh
# Makes containerd read the hosts.toml of each registry named in the arguments, and changes no other setting.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}
hosts=$root/etc/containerd/certs.d
config=$root/etc/containerd/config.toml

fail() {
  echo "capivara: $*" >&2
  exit 1
}

# sh's own echo would expand backslashes.
show() { printf '%s\n' "$1"; }

# The unit may name another file, as Flatcar's does. The reload brings in drop-ins that this boot has written.
systemctl daemon-reload
command=$(systemctl show --property=ExecStart containerd.service | sed -n 's/.* argv\[]=\([^;]*\) ;.*/\1/p')
named=$(show "$command" | sed -En 's/.* (--config|-c)[= ]([^ ]+).*/\2/p')
case $named in
*CONTAINERD_CONFIG*) named=$(systemctl show --property=Environment containerd.service | sed -En 's/.*[= ]CONTAINERD_CONFIG=([^ ]+).*/\1/p') ;;
esac
case $named in
/usr/*)
  # That disk may be read-only, so the unit gets a copy.
  config=$root/etc/containerd/capivara.toml
  cp "$root$named" "$config"
  mkdir -p "$root/etc/systemd/system/containerd.service.d"
  printf '[Service]\nExecStart=\nExecStart=%s\n' "$(show "$command" | sed -E 's#( --config| -c)[= ][^ ]+#\1 /etc/containerd/capivara.toml#')" \
    >"$root/etc/systemd/system/containerd.service.d/zz-capivara-config.conf"
  ;;
/*) config=$root$named ;;
esac

# A file with no version has the plugin names of version 1, which containerd 2 ignores. If it names none, it can have any.
if ! grep -Eqs '^[[:space:]]*(version *=|\[ *plugins|[a-z]+_plugins *= *\[ *([^] ]|$))' "$config"; then
  touch "$config"
  edited=$(echo 'version = 2' && cat "$config")
  show "$edited" >"$config"
fi

# Both awk programs compare table headers without spaces and quotes.
# shellcheck disable=SC2016
tables='
  /^[ \t]*\[.*\][ \t\r]*(#.*)?$/ { table = $0; sub(/#.*/, "", table); gsub(/[ \t\r"\047]/, "", table) }
  table ~ /^\[plugins\.(io\.containerd\.(grpc\.v1\.cri|cri\.v1\.images)|cri)\.registry\]$/ { registry = 1 }
  table !~ /\.registry\]$/ { registry = 0 }'

# Prints the settings in force, each with its table. The one that this script sets is marked.
settings() {
  dump=$(containerd --config "$config" config dump) || fail "containerd cannot read $config"
  show "$dump" | awk "$tables"'
    registry && $1 == "config_path" { gsub(/["\047]/, "", $3); print "config_path=" $3; next }
    NF { print table, $0 }'
}

# Sets config_path in one file, under the name that the plugin has in the version of that file.
edit() {
  case $(sed -En 's/^[[:space:]]*version *= *([0-9]+).*/\1/p' "$1" "$config" | head -n 1) in
  '' | 1) plugin=cri ;;
  2) plugin=io.containerd.grpc.v1.cri ;;
  *) plugin=io.containerd.cri.v1.images ;;
  esac
  edited=$(awk -v line="config_path = \"$hosts\"" -v header="[plugins.\"$plugin\".registry]" "$tables"'
    registry && /^[ \t]*config_path[ \t]*=/ { next }
    { print }
    registry && !done { print line; done = 1 }
    END { if (!done) print "\n" header "\n" line }' "$1")
  show "$edited" >"$1" || fail "cannot write $1"
}

# containerd 1.x lists its imports in no fixed order.
comparable() { show "$1" | grep -v '^ *imports = '; }

set_config_path() {
  # In containerd 1.x, an imported file with any CRI setting replaces all the others. So the setting has to go into
  # those files, and into no other.
  for file in $(show "$before" | sed -n 's/^ *imports = //p' | tr -d "[],\"'"); do
    if [ "$file" != "$config" ] && grep -Eqs '^[[:space:]]*\[+ *plugins\..?(io\.containerd\.(grpc\.v1\.)?)?cri' "$file"; then
      edit "$file"
    fi
  done
  edit "$config"
  after=$(settings)
  if [ "$(comparable "$after")" != "$(comparable "$before" | sed "s#^config_path=.*#config_path=$hosts#")" ]; then
    fail "cannot set config_path in $config without changing other settings; set it to $hosts in the image or the class"
  fi
}

before=$(settings)
current=$(show "$before" | sed -n 's/^config_path=//p')
first=${current%%:*}
if show "$before" | grep -Eq '^\[[^ ]*\.registry\.(mirrors\.|configs\..*\.tls\])'; then
  fail "$config has registry.mirrors or registry.configs.*.tls, which containerd refuses beside hosts.toml; move them to the registries variable"
elif [ -z "$current" ]; then
  set_config_path
elif [ "$first" != "$current" ] && show "$before" | grep -q 'cri\.v1\.images'; then
  # containerd 2 pulls through a service that takes a list of folders for the name of one, and so finds no hosts.
  for folder in $(show "$current" | tr : ' '); do
    for host in "$folder"/*; do
      [ ! -e "$host" ] || [ -e "$hosts/${host##*/}" ] || cp -R "$host" "$hosts"
    done
  done
  set_config_path
elif [ "${first%/}" != "$hosts" ]; then
  # The image keeps its hosts elsewhere, so ours join them.
  for host; do
    mkdir -p "$first/$host"
    cp "$hosts/$host"/* "$first/$host"
  done
fi

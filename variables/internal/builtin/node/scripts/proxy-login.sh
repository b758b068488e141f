#!/bin/sh
# Puts the login from the Secret that the argument names into the proxy's URLs. It never reaches a program's arguments.
# CAPIVARA_ROOT is set by tests alone.
set -eu
root=${CAPIVARA_ROOT:-}
file=$root/etc/capivara/proxy.env

encoded() {
  tr -d '\r\n' <"$1" | od -An -v -tx1 | tr -d ' \n' | sed 's/../%&/g'
}

username=$(encoded "$root/etc/capivara/proxy-login/$1/username")
password=$(encoded "$root/etc/capivara/proxy-login/$1/password")
if [ -z "$username" ] || [ -z "$password" ]; then
  echo "capivara: the username or the password in the Secret $1 is empty" >&2
  exit 1
fi

with_login() {
  while IFS= read -r line; do
    case $line in
    [Hh]*://*)
      server=${line#*://}
      line=${line%%://*}://$username:$password@${server##*@}
      ;;
    esac
    printf '%s\n' "$line"
  done <"$file"
}

edited=$(with_login)
printf '%s\n' "$edited" >"$file"

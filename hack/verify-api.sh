#!/bin/sh
# Fails if the exported Go API is not compatible with the release's. It reads the release from Git's history.
set -eu
cd "$(dirname "$0")/.."

# The commit of the latest release. Change it after each release.
release=8fce73da751e06888128dabc66687556b268ae85

if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
  cat >&2 <<TEXT
The API cannot be compared, because this clone does not have the release's commit $release.
In a shallow clone, run one of these and try again:
  git fetch --unshallow
  git fetch --depth=1 origin $release
TEXT
  exit 1
fi

released=$(mktemp -d)
trap 'rm -rf "$released"' EXIT
git archive "$release" | tar -x -C "$released"
go -C hack/tools test ./apicheck
go -C hack/tools run ./apicheck "$released" "$PWD" ./handlers ./variables ./variables/cluster

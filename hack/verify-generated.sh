#!/bin/sh
# Fails if generating again changes a file, or if a go.mod is not tidy. Uncommitted work does not count as a change.
set -eu
cd "$(dirname "$0")/.."

checksums() { git ls-files -z --cached --others --exclude-standard | xargs -0 cksum 2>&1 || true; }

before=$(mktemp)
trap 'rm -f "$before"' EXIT
checksums >"$before"
go generate ./...
if ! checksums | diff "$before" -; then
  echo "These generated files were out of date. They are current now: commit them." >&2
  exit 1
fi

# The modules for make test-gitops are left out, because checking them would download all of Argo CD and Flux.
# So is hack/providers, which requires modules for their CRDs and imports nothing.
for module in . hack/tools hack/containerd hack/helm hack/cluster-api-*; do
  go -C "$module" mod tidy -diff
done

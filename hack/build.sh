#!/bin/sh
# Builds the binary of a release or an image into $1: static, stripped, and stamped with VERSION and COMMIT.
set -eu
stamp=capivara.dev/capivara/internal/version
CGO_ENABLED=0 exec go build -trimpath -buildvcs=false -o "$1" \
  -ldflags "-s -w -X $stamp.version=$VERSION -X $stamp.commit=$COMMIT" ./cmd/capivara

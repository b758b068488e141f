# The compiler runs on the builder's own platform, so an image for another one needs no emulation.
ARG GO_IMAGE=golang:1.26
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
ARG COMMIT
RUN GOOS=linux GOARCH=$TARGETARCH VERSION=$VERSION COMMIT=$COMMIT sh hack/build.sh /capivara

# Capivara talks only to the API server, whose CA the pod is given, so it needs nothing beside it.
FROM scratch
COPY --from=build /capivara /capivara
COPY LICENSE /LICENSE
USER 65532:65532
ENTRYPOINT ["/capivara"]

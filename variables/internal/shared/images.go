package shared

import "strings"

// ByRedirectedImage is for a field that names an image or a repository. A mirror can serve any image under that name,
// unless the name has a digest.
var ByRedirectedImage = ByWhen(func(image, registry Field) bool {
	host := registry.Get("host").Str
	return len(registry.Get("mirrors").Array()) > 0 && !strings.Contains(image.Str, "@") && (host == "_default" || host == registryOf(image.Str))
}, "registries.hosts")

// registryOf follows containerd, for which a first part without a dot or a port is a user of Docker Hub.
func registryOf(image string) string {
	first, _, _ := strings.Cut(image, "/")
	if first != "localhost" && !strings.ContainsAny(first, ".:") {
		return "docker.io"
	}
	return first
}

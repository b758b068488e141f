package node

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/publicsuffix"

	"capivara.dev/capivara/variables/internal/value"
)

var privateRanges = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"), netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("fc00::/7"), netip.MustParsePrefix("fe80::/10"), netip.MustParsePrefix("::1/128"),
}

// isPrivate reports whether a host, a domain or a range can never be on the Internet.
func isPrivate(entry string) bool {
	host := (&url.URL{Host: entry}).Hostname()
	prefix, err := netip.ParsePrefix(entry)
	for _, text := range []string{host, entry} {
		if address, notAnAddress := netip.ParseAddr(text); notAnAddress == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
	}
	if err == nil {
		return slices.ContainsFunc(privateRanges, func(private netip.Prefix) bool {
			return private.Bits() <= prefix.Bits() && private.Contains(prefix.Addr())
		})
	}
	return slices.ContainsFunc([]string{".internal", ".local", ".localhost", ".home.arpa", ".svc"}, func(suffix string) bool {
		return strings.HasSuffix("."+strings.TrimSuffix(host, "."), suffix)
	})
}

// coversTheInternet finds a top-level domain as the service domain, and a range that is wider than any cluster needs.
// A narrower public range, or a company's domain, can be the cluster's own.
func coversTheInternet(_, network value.Field) bool {
	return slices.ContainsFunc(network.Array(), func(entry gjson.Result) bool {
		if isPrivate(entry.Str) {
			return false
		}
		if prefix, err := netip.ParsePrefix(entry.Str); err == nil {
			return prefix.Bits() < prefix.Addr().BitLen()/4
		}
		_, isPublicSuffix := publicsuffix.PublicSuffix(strings.Trim(entry.Str, "."))
		return isPublicSuffix && !strings.Contains(strings.Trim(entry.Str, "."), ".")
	})
}

func hasPublicHTTPMirror(_, registry value.Field) bool {
	return slices.ContainsFunc(registry.Get("mirrors.#.url").Array(), func(mirror gjson.Result) bool {
		parsed, err := url.Parse(mirror.Str)
		return err == nil && parsed.Scheme == "http" && !isPrivate(parsed.Host)
	})
}

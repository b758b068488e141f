package node

import (
	"math"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/publicsuffix"

	"capivara.dev/capivara/variables/internal/shared"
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

// coversTheInternet finds a public suffix such as com as the service domain, and public ranges that together are wider than
// any cluster needs: a /8, or a /32 of IPv6. A narrower range, or a company's domain, can be the cluster's own.
func coversTheInternet(_, network shared.Field) bool {
	shares := map[int]float64{}
	for _, entry := range network.Array() {
		text := strings.ToLower(strings.Trim(entry.Str, "."))
		if isPrivate(text) {
			continue
		}
		if prefix, err := netip.ParsePrefix(text); err == nil {
			family := prefix.Addr().BitLen()
			shares[family] += math.Exp2(float64(family/4 - prefix.Bits()))
		} else if suffix, isPublic := publicsuffix.PublicSuffix(text); isPublic && suffix == text {
			return true
		}
	}
	return shares[32] > 1 || shares[128] > 1
}

func hasPublicHTTPMirror(_, registry shared.Field) bool {
	return slices.ContainsFunc(registry.Get("mirrors.#.url").Array(), func(mirror gjson.Result) bool {
		parsed, err := url.Parse(mirror.Str)
		return err == nil && parsed.Scheme == "http" && !isPrivate(parsed.Host)
	})
}

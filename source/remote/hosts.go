package remote

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrHostRefused is wrapped by the error of a fetch that led to a host which is not allowed.
var ErrHostRefused = errors.New("the host is not allowed")

// Hosts says which hosts may be fetched from. The zero value allows all but those that are local to a machine:
// loopback, link-local, unspecified and multicast addresses, and the clouds' metadata services.
type Hosts struct {
	patterns []pattern
}

// pattern has a name or a range of addresses.
type pattern struct {
	// name starts with a dot if it stands for the names that end in it.
	name      string
	addresses netip.Prefix
	// port is 0 for any.
	port uint16
}

// ParseHosts returns the hosts that match any of the patterns, or the zero value if there are none. A pattern is a name,
// "*.suffix", an IP address or a CIDR range, with an optional ":port". An IPv6 pattern with a port goes in brackets.
//
// A local address is allowed only by a pattern that covers nothing but local addresses, such as 127.0.0.1 or 127.0.0.0/8,
// or by "localhost". Neither 0.0.0.0/0 nor a name that happens to resolve to one will do.
func ParseHosts(patterns []string) (Hosts, error) {
	var hosts Hosts
	for _, written := range patterns {
		p, ok := parsePattern(written)
		if !ok {
			return Hosts{}, fmt.Errorf("%q is not a pattern of hosts; write a name, *.SUFFIX, an IP address or a CIDR range, with :PORT if only one is meant", written)
		}
		hosts.patterns = append(hosts.patterns, p)
	}
	return hosts, nil
}

// hostName wants a letter in the last label, so that a mistyped address is not taken for a name.
var hostName = regexp.MustCompile(`^(\*\.)?([a-z0-9_-]+\.)*[a-z0-9_-]*[a-z][a-z0-9_-]*$`)

func parsePattern(written string) (pattern, bool) {
	var p pattern
	if host, port, err := net.SplitHostPort(written); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return pattern{}, false
		}
		written = host
		p.port = uint16(number)
	} else if strings.HasPrefix(written, "[") && strings.HasSuffix(written, "]") {
		written = written[1 : len(written)-1]
	}
	if address, err := netip.ParseAddr(written); err == nil {
		address = plain(address)
		p.addresses = netip.PrefixFrom(address, address.BitLen())
		return p, true
	}
	if addresses, err := netip.ParsePrefix(written); err == nil {
		p.addresses = addresses.Masked()
		return p, !addresses.Addr().Is4In6()
	}
	name := canonical(written)
	p.name = strings.TrimPrefix(name, "*")
	return p, hostName.MatchString(name)
}

// canonical drops the final dot of a full name, which Flux's addresses have.
func canonical(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

// plain gives each address one form.
func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }

func (p pattern) hasPort(port uint16) bool { return p.port == 0 || p.port == port }

func (p pattern) hasName(name string) bool {
	if strings.HasPrefix(p.name, ".") {
		return strings.HasSuffix(name, p.name)
	}
	return p.name != "" && p.name == name
}

// names reports whether a pattern allows the host by its name.
func (h Hosts) names(host string, port uint16) bool {
	return slices.ContainsFunc(h.patterns, func(p pattern) bool { return p.hasPort(port) && p.hasName(canonical(host)) })
}

// mayAllow reports whether it is worth looking the host up.
func (h Hosts) mayAllow(host string, port uint16) bool {
	hasAddresses := slices.ContainsFunc(h.patterns, func(p pattern) bool { return p.hasPort(port) && p.addresses.IsValid() })
	return len(h.patterns) == 0 || hasAddresses || h.names(host, port)
}

// allows decides for one of the addresses to which a host's name resolves.
func (h Hosts) allows(host string, to netip.AddrPort) bool {
	address := plain(to.Addr())
	local := isLocal(address)
	if len(h.patterns) == 0 {
		return !local
	}
	return slices.ContainsFunc(h.patterns, func(p pattern) bool {
		switch {
		case !p.hasPort(to.Port()):
			return false
		case p.addresses.IsValid():
			return p.addresses.Contains(address) && (!local || isAllLocal(p.addresses))
		case local:
			return p.name == "localhost" && p.hasName(canonical(host)) && address.IsLoopback()
		}
		return p.hasName(canonical(host))
	})
}

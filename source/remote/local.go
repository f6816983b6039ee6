package remote

import (
	"net/netip"
	"slices"
)

// localRanges lead to the machine itself or to its link, where services often trust whoever can reach them.
var localRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("127.0.0.0/8"),
	netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("224.0.0.0/4"),
	netip.MustParsePrefix("255.255.255.255/32"),
	// This has the unspecified and the loopback address, and the old form of IPv4 addresses.
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("fe80::/10"),
	netip.MustParsePrefix("ff00::/8"),
	// Clouds serve metadata at these too: Alibaba, Azure, Oracle, AWS and Google.
	netip.MustParsePrefix("100.100.100.200/32"),
	netip.MustParsePrefix("168.63.129.16/32"),
	netip.MustParsePrefix("192.0.0.192/32"),
	netip.MustParsePrefix("fd00:ec2::/32"),
	netip.MustParsePrefix("fd20:ce::254/128"),
}

// The addresses in these ranges are translated to the IPv4 address that they hold.
var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

func isLocal(address netip.Addr) bool {
	bytes := address.As16()
	switch {
	case nat64.Contains(address):
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	case sixToFour.Contains(address):
		address = netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return isAllLocal(netip.PrefixFrom(address, address.BitLen()))
}

func isAllLocal(addresses netip.Prefix) bool {
	return slices.ContainsFunc(localRanges, func(local netip.Prefix) bool {
		return local.Bits() <= addresses.Bits() && local.Contains(addresses.Addr())
	})
}

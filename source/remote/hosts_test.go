package remote

import (
	"net/netip"
	"strings"
	"testing"
)

// These tests make no connection: they ask only what would be allowed.
func TestHostsAllow(t *testing.T) {
	const (
		local = "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 0.0.0.0 0.1.2.3 :: 169.254.169.254 ::ffff:169.254.1.1 fe80::1 fe80::1%eth0 224.0.0.1 ff02::1 " +
			"255.255.255.255 ::127.0.0.1 64:ff9b::a9fe:a9fe 2002:7f00:1:: fd00:ec2::254 100.100.100.200"
		ordinary = "192.0.2.1 10.0.0.1 2001:db8::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::c000:201"
	)
	for _, c := range []struct {
		patterns, host   string
		port             uint16
		allowed, refused string
	}{
		{"", "any.example", 443, ordinary, local},
		{"", "localhost", 443, "", local},
		{"0.0.0.0/0 ::/0", "any.example", 443, ordinary, local},
		{"charts.example", "Charts.Example.", 443, ordinary, local},
		{"charts.example", "my.charts.example", 443, "", ordinary},
		{"*.example.", "a.b.example", 443, ordinary, local},
		{"*.example", "example", 443, "", ordinary},
		{"*.example", "badexample", 443, "", ordinary},
		{"*.localhost", "a.localhost", 443, "", local},
		{"charts.example:8443", "charts.example", 8443, ordinary, local},
		{"charts.example:8443", "charts.example", 443, "", ordinary},
		{"10.0.0.0/8", "any.example", 443, "10.0.0.1 ::ffff:10.0.0.1", "192.0.2.1 127.0.0.1"},
		{"10.1.2.3/8:80", "any.example", 443, "", "10.0.0.1"},
		{"localhost", "localhost", 80, "127.0.0.1 ::1", "169.254.169.254 0.0.0.0"},
		{"localhost", "other.example", 80, "", local},
		{"127.0.0.1:5000", "localhost", 5000, "127.0.0.1 ::ffff:127.0.0.1", "127.0.0.2 ::1 0.0.0.0 192.0.2.1"},
		{"127.0.0.1:5000", "localhost", 5001, "", "127.0.0.1"},
		{"127.0.0.0/8 [::1]:80 [fe80::1]", "a", 80, "127.9.9.9 ::1 fe80::1%eth0", "169.254.169.254"},
		{"126.0.0.0/7", "a", 80, "126.0.0.1", "127.0.0.1"},
		{"[2001:db8::/32]:443", "a", 443, "2001:db8::1", "fd00::1"},
	} {
		hosts, err := ParseHosts(strings.Fields(c.patterns))
		if err != nil {
			t.Fatal(err)
		}
		for want, addresses := range map[bool]string{true: c.allowed, false: c.refused} {
			for address := range strings.FieldsSeq(addresses) {
				to := netip.AddrPortFrom(netip.MustParseAddr(address), c.port)
				if got := hosts.mayAllow(c.host, c.port) && hosts.allows(c.host, to); got != want {
					t.Errorf("with %q, %s at %s is allowed: %t", c.patterns, c.host, to, got)
				}
			}
		}
	}
}

func TestParseHostsRefusesWhatIsNoPattern(t *testing.T) {
	for _, written := range []string{"", "*", "*.", "a.*.b", "*example", "https://a.example", "a.example/charts", "a:0", "a:65536", "a:", "10.0.0.256", "10.0.0.0/33", "a b", "a,b"} {
		if _, err := ParseHosts([]string{"good.example", written}); err == nil || !strings.Contains(err.Error(), `"`+written+`"`) {
			t.Errorf("%q: got %v", written, err)
		}
	}
}

package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

const dialTimeout = 15 * time.Second

// dial checks each address just before it connects, so a name cannot resolve to one address for the check and to another for use.
func (h Hosts) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, written, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(written, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not a port", written)
	}
	if !h.mayAllow(host, uint16(port)) {
		return nil, refusal(address, false)
	}
	var anyAllowed, anyLocal atomic.Bool
	dialer := net.Dialer{Timeout: dialTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(resolved)
		if err == nil && h.allows(host, to) {
			anyAllowed.Store(true)
			return nil
		}
		if err == nil && isLocal(plain(to.Addr())) {
			anyLocal.Store(true)
		}
		return ErrHostRefused
	}}
	connection, err := dialer.DialContext(ctx, network, address)
	switch {
	case !errors.Is(err, ErrHostRefused):
		return connection, err
	case anyAllowed.Load():
		// The dialer returns the error of the first address, but what matters is that another did not answer.
		return nil, &net.OpError{Op: "dial", Net: network, Err: fmt.Errorf("no allowed address of %s answered", address)}
	}
	return nil, refusal(address, anyLocal.Load())
}

func refusal(address string, local bool) error {
	if local {
		return fmt.Errorf("%w: %s is a loopback, link-local or similar address; use another host, or ask for this address to be allowed", ErrHostRefused, address)
	}
	return fmt.Errorf("%w: %s is not among the allowed hosts; use one that is, or ask for it to be added", ErrHostRefused, address)
}

// proxy uses the environment's proxy only for https to a host that a pattern names. A proxy resolves names itself,
// so no address could be checked, and it would let anyone reach whatever it can.
func (f *Fetcher) proxy(request *http.Request) (*url.URL, error) {
	port, err := strconv.ParseUint(cmp.Or(request.URL.Port(), "443"), 10, 16)
	if err != nil || request.URL.Scheme != "https" || !f.Hosts.names(request.URL.Hostname(), uint16(port)) {
		return nil, nil
	}
	if f.environment != nil {
		return f.environment(request)
	}
	return http.ProxyFromEnvironment(request)
}

package fetch

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

// guard decides which addresses may be dialled.
type guard struct {
	hosts  []string
	ranges []netip.Prefix
}

// refusedError is an address that the guard does not let through.
type refusedError struct{ addr netip.Addr }

func (e refusedError) Error() string {
	return fmt.Sprintf("%s is a private or local address, which cannot be fetched unless tools.fetchAllow in the config lists it", e.addr)
}

func newGuard(allow []string) guard {
	var g guard
	for _, entry := range allow {
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			g.ranges = append(g.ranges, prefix)
		} else if addr, err := netip.ParseAddr(entry); err == nil {
			addr = addr.Unmap()
			g.ranges = append(g.ranges, netip.PrefixFrom(addr, addr.BitLen()))
		} else if host, err := asciiHost(entry); err == nil {
			g.hosts = append(g.hosts, host)
		}
	}
	return g
}

// dial checks each address just before connecting to it, so neither a redirect
// nor a name that resolves differently the second time gets past.
func (g guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	var dialer net.Dialer
	if !slices.Contains(g.hosts, strings.ToLower(host)) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			addrPort, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return err
			}
			return g.check(addrPort.Addr())
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// checkLiteral spares a person a question about an address that would be refused anyway.
func (g guard) checkLiteral(host string) error {
	if addr, err := netip.ParseAddr(host); err == nil {
		return g.check(addr)
	}
	return nil
}

func (g guard) check(addr netip.Addr) error {
	addr = addr.WithZone("").Unmap()
	if isPublic(addr) || slices.ContainsFunc(g.ranges, func(p netip.Prefix) bool { return p.Contains(addr) }) {
		return nil
	}
	return refusedError{addr}
}

// isPublic reports whether an address belongs to the open internet. An IPv6
// address that wraps an IPv4 one is judged by what it wraps.
func isPublic(addr netip.Addr) bool {
	addr = addr.WithZone("").Unmap()
	in := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return netip.MustParsePrefix(p).Contains(addr) })
	}
	switch raw := addr.As16(); {
	case addr.Is4():
		return addr.IsGlobalUnicast() && !addr.IsPrivate() && !in(
			"0.0.0.0/8",                                         // this network
			"100.64.0.0/10",                                     // carrier-grade NAT, and Tailscale
			"168.63.129.16/32",                                  // Azure's host services
			"192.0.0.0/24",                                      // protocol assignments
			"198.18.0.0/15",                                     // benchmarking
			"240.0.0.0/4",                                       // reserved
			"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", // documentation
		)
	case in("64:ff9b::/96"): // NAT64
		return isPublic(netip.AddrFrom4([4]byte(raw[12:])))
	case in("2002::/16"): // 6to4
		return isPublic(netip.AddrFrom4([4]byte(raw[2:6])))
	}
	// Global unicast, less Teredo and its neighbours, and documentation.
	return in("2000::/3") && !in("2001::/23", "2001:db8::/32", "3fff::/20")
}

"""IP address checks that keep a public site from redirecting the crawler into a private network."""

import socket
from ipaddress import IPv4Address, ip_address, ip_network

from wahei.crawler.errors import PageSkippedError

_NAT64_NETWORK = ip_network("64:ff9b::/96")  # RFC 6052: the last 32 bits are an IPv4 address


def is_public_address(address: str) -> bool:
    """Return whether the IP `address` is a globally routable unicast address."""
    parsed = ip_address(address)
    if parsed in _NAT64_NETWORK:
        parsed = IPv4Address(parsed.packed[-4:])
    is_site_local = getattr(parsed, "is_site_local", False)
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved or is_site_local)


def resolve_public_addresses(hostname: str, port: int) -> list[str]:
    """Return the IP addresses of `hostname` for `port`.

    Raises `PageSkippedError` if any of them is not public.
    """
    records = socket.getaddrinfo(hostname, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(record[4][0]) for record in records))
    if not all(map(is_public_address, addresses)):
        raise PageSkippedError("redirected from a public address to a private one", f"({hostname})")
    return addresses

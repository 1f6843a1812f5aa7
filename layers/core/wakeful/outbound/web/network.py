"""The places where fetching a page touches the network, and which addresses count as public."""

import socket
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from wakeful.outbound.lookups import on_own_thread

# Of IPv6, only this range is routed on the internet.
_GLOBAL_UNICAST = ip_network("2000::/3")
# On a network without IPv4, these stand for the IPv4 address in their last four bytes.
_NAT64 = ip_network("64:ff9b::/96")
# Some versions of Python call these global. The last is Azure's address for a machine's own platform.
_ALSO_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "2002::/16", "168.63.129.16/32")))


def is_public(ip: str) -> bool:
    """Say whether an IP address is one on the internet, and not of this machine or of its network."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(str(IPv4Address(address.packed[-4:])))
        if address not in _GLOBAL_UNICAST:
            return False
    if address.is_multicast or any(address in network for network in _ALSO_PRIVATE):
        return False
    return address.is_global


def resolve(host: str, port: int) -> list[str]:
    """Return the IP addresses of a host, however long that takes."""
    rows = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(row[4][0]) for row in rows))


def start_lookup(host: str, port: int) -> Future[list[str]]:
    """Start to resolve a host, and return the future of its IP addresses."""
    return on_own_thread(lambda: resolve(host, port))


def connect(ip: str, port: int, seconds: float) -> socket.socket:
    """Connect to an IP address, and not to a name, which could resolve to another than was checked."""
    return socket.create_connection((ip, port), seconds)


def authority(ip: str, port: int) -> str:
    """Return what stands for an IP address and a port in a URL, for a client that connects by itself."""
    return f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}"

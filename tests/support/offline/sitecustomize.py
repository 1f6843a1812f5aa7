"""Python runs this at its start on the laptop of `laptop.py`, where only the test's own servers exist."""

import atexit
import gc
import os
import socket

from wakeful.outbound.web import network

# The rule on private addresses lets this one pass. Nothing ever connects to it.
PUBLIC_IP = "93.184.215.14"
LOOPBACK = ("127.0.0.1", b"127.0.0.1", "localhost")


def refuse(host):
    with open(os.path.join(os.environ["HOME"], "refused"), "a") as notes:
        print(host, file=notes)
    raise OSError(f"{host} is not one of the test's servers")


def only_loopback(function, host_in):
    """Wraps a function of `socket`. An audit hook would do too, but slows every import."""

    def checked(*arguments, **options):
        host = host_in(*arguments, **options)
        if host not in LOOPBACK:
            refuse(host)
        return function(*arguments, **options)

    return checked


def resolve(host, port):
    return [PUBLIC_IP] if host.endswith(".example") else refuse(host)


def connect(ip, port, seconds):
    return socket.create_connection(("127.0.0.1", int(os.environ["TEST_SITE_PORT"])), seconds)


def authority(ip, port):
    return f"127.0.0.1:{os.environ['TEST_SITE_PORT']}"


socket.getaddrinfo = only_loopback(socket.getaddrinfo, lambda host, *_, **__: host)
socket.socket.connect = only_loopback(socket.socket.connect, lambda _, address: address[0])
socket.socket.connect_ex = only_loopback(socket.socket.connect_ex, lambda _, address: address[0])
network.resolve, network.connect, network.authority = resolve, connect, authority

# These processes live for seconds, of which loading and unloading the libraries is most.
gc.disable()
atexit.register(gc.freeze)

package dev.aerie.ae;

import java.net.SocketAddress;
import java.net.SocketException;

/**
 * The address is not local, or its address family is not supported. Unlike a port in use ({@link
 * java.net.BindException}), this is a reason to skip an optional listener.
 */
public final class AddressUnavailableException extends SocketException {
    public AddressUnavailableException(SocketAddress address) {
        super("Address not available: " + address);
    }
}

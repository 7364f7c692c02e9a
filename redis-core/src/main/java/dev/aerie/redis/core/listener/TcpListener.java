package dev.aerie.redis.core.listener;

import dev.aerie.ae.AddressUnavailableException;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.agrona.collections.IntArrayList;

/** One TCP port, on each of the addresses that {@code bind} names. */
final class TcpListener {
    /** Stands for any free port. */
    static final int AUTO = -1;

    private final Log log;
    private final ListenerBinder binder;
    private final String name;

    private final IntArrayList handles = new IntArrayList();
    private int port;

    TcpListener(Log log, ListenerBinder binder, String name) {
        this.log = log;
        this.binder = binder;
        this.name = name;
    }

    String name() {
        return name;
    }

    /** Zero if it is not listening. */
    int port() {
        return handles.isEmpty() ? 0 : port;
    }

    /** Listens anew; on port 0, not at all. An address with a leading minus may be missing. */
    void open(List<String> addresses, int requestedPort, int backlog) throws IOException {
        close();
        port = Math.max(requestedPort, 0);
        for (String address : requestedPort == 0 ? List.<String>of() : addresses) {
            boolean optional = address.startsWith("-");
            String host = optional ? address.substring(1) : address;
            try {
                listen(host, backlog);
            } catch (IOException e) {
                String failure =
                        "Could not create server TCP listening socket %s:%d: %s"
                                .formatted(host, port, e.getMessage());
                if (!optional || !(e instanceof AddressUnavailableException)) {
                    close();
                    throw new IOException(
                            failure
                                    + ". Failed listening on port %d (%s), aborting."
                                            .formatted(port, name),
                            e);
                }
                log.verbose(failure);
            }
        }
    }

    /** Whether {@code address}, an element of {@code bind}, resolves to a loopback address. */
    static boolean isLoopback(String address) {
        try {
            return resolveHost(address.replaceFirst("^-", "")).isLoopbackAddress();
        } catch (UnknownHostException _) {
            return false;
        }
    }

    /** Whether {@code address}, an element of {@code bind}, stands for all interfaces. */
    static boolean isWildcard(String address) {
        return address.matches("-?(\\*|::\\*?|0\\.0\\.0\\.0)");
    }

    private static InetAddress resolveHost(String host) throws UnknownHostException {
        return InetAddress.getByName(
                switch (host) {
                    case "*" -> "0.0.0.0";
                    case "::*" -> "::";
                    default -> host;
                });
    }

    private void listen(String host, int backlog) throws IOException {
        int handle = binder.listen(new InetSocketAddress(resolveHost(host), port), backlog);
        handles.addInt(handle);
        port = binder.getPort(handle);
    }

    void close() throws IOException {
        for (int handle : handles) {
            binder.close(handle);
        }
        handles.clear();
    }
}

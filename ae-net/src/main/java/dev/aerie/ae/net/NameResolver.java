package dev.aerie.ae.net;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;

/** Resolves host names for a {@link TcpClient}. It runs on a resolver thread, so it may block. */
@FunctionalInterface
public interface NameResolver {
    /** The JDK's resolver, with its cache. */
    NameResolver SYSTEM = host -> List.of(InetAddress.getAllByName(host));

    /** Returns the addresses of {@code host}, in the order in which to try them. */
    List<InetAddress> resolve(String host) throws IOException;
}

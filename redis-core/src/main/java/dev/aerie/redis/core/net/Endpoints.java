package dev.aerie.redis.core.net;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.Comparator;
import java.util.regex.Pattern;

/** The local and remote addresses of a connection. */
public record Endpoints(SocketAddress local, SocketAddress remote) {
    /** RFC 5952 shortens the first of the longest such runs. */
    private static final Pattern ZERO_GROUPS = Pattern.compile("(?:^|:)(0(?::0)+)(?::|(?=%|$))");

    public boolean isUnixSocket() {
        return local instanceof UnixDomainSocketAddress;
    }

    /** Whether the peer is on this machine. */
    public boolean isLocal() {
        return !(remote instanceof InetSocketAddress peer) || peer.getAddress().isLoopbackAddress();
    }

    public String formatLocal() {
        return formatAddress(local);
    }

    public String formatRemote() {
        return formatAddress(isUnixSocket() ? local : remote);
    }

    /** An address as Redis writes it, without brackets. */
    public static String formatIp(InetAddress address) {
        String text = address.getHostAddress();
        if (!(address instanceof Inet6Address)) {
            return text;
        }
        return ZERO_GROUPS
                .matcher(text)
                .results()
                .max(Comparator.comparingInt(run -> run.group(1).length()))
                .map(run -> text.substring(0, run.start()) + "::" + text.substring(run.end()))
                .orElse(text);
    }

    static String formatAddress(SocketAddress address) {
        if (!(address instanceof InetSocketAddress inet)) {
            return address + ":0";
        }
        String host = formatIp(inet.getAddress());
        if (inet.getAddress() instanceof Inet6Address) {
            host = "[" + host + "]";
        }
        return host + ":" + inet.getPort();
    }
}

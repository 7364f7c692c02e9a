package dev.aerie.redis.core.net;

import dev.aerie.ae.AddressUnavailableException;
import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** Opens connections to other servers, from the local address {@code bind-source-addr}. */
public final class Dialer {
    private final Log log;
    private final EventLoop loop;
    private @Nullable InetAddress source;
    private boolean warned;

    public Dialer(EventLoop loop, SettingRegistry settings, Log log) {
        this.log = log;
        this.loop = loop;
        Setting.of("bind-source-addr", "", (text, _) -> requireIpLiteral(text))
                .summary(
                        "The local IP address of connections to a primary, to cluster nodes and for MIGRATE.")
                .declareIn(settings)
                .follow(text -> {
                    source = text.isEmpty() ? null : InetAddress.ofLiteral(text);
                    warned = false;
                });
    }

    /** Starts to connect. As in Redis, a source address that cannot be used is ignored. */
    public int connect(InetSocketAddress remote) throws IOException {
        if (source != null) {
            try {
                return loop.connect(remote, new InetSocketAddress(source, 0));
            } catch (IOException e) {
                warnSourceUnusable(e.getMessage());
            }
        }
        return loop.connect(remote);
    }

    /** As {@link #connect(InetSocketAddress)}, for a blocking socket, and to the end. */
    public void connect(Socket socket, InetSocketAddress remote, int timeoutMillis)
            throws IOException {
        if (source != null && !remote.isUnresolved()) {
            try {
                if (source instanceof Inet4Address != remote.getAddress() instanceof Inet4Address) {
                    throw new AddressUnavailableException(new InetSocketAddress(source, 0));
                }
                socket.bind(new InetSocketAddress(source, 0));
            } catch (IOException e) {
                warnSourceUnusable(e.getMessage());
            }
        }
        socket.connect(remote, timeoutMillis);
    }

    private void warnSourceUnusable(@Nullable String cause) {
        if (!warned) {
            log.warning("Connecting without bind-source-addr: " + cause);
            warned = true;
        }
    }

    private static String requireIpLiteral(String text) {
        try {
            if (!text.isEmpty()) {
                InetAddress.ofLiteral(text);
            }
            return text;
        } catch (IllegalArgumentException _) {
            throw new SettingException("argument must be an IP address");
        }
    }
}

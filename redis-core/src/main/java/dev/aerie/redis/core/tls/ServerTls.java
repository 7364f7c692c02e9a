package dev.aerie.redis.core.tls;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.ae.tls.TlsTransport;
import dev.aerie.ae.tls.config.ClientAuth;
import dev.aerie.ae.tls.config.TlsEngineFactory;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.Objects;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** TLS for the port {@code tls-port}, and for the connections between servers. */
public final class ServerTls {
    private record Configuration(TlsEngineFactory engines, ClientAuth clientAuth) {}

    private final Log log;
    private final EventLoop loop;
    private final TlsSettings settings;
    private final TlsConfigLoader loader;

    /** I/O threads read it too. */
    private volatile @Nullable Configuration configuration;

    public ServerTls(Listeners listeners, EventLoop loop, SettingRegistry registry, Log log) {

        this.log = log;
        this.loop = loop;
        settings = new TlsSettings(registry, this::reconfigure);
        loader = new TlsConfigLoader(settings, registry);
        configure();
        listeners.addPort("tls", settings.port, this::accept);
    }

    /** Whether {@code tls-replication} is on. */
    public boolean securesReplication() {
        return settings.replication.get();
    }

    /** Whether {@code tls-cluster} is on. */
    public boolean securesCluster() {
        return settings.cluster.get();
    }

    /** Calls {@code observer} after CONFIG SET has changed {@code tls-cluster}. */
    public void onClusterChange(Runnable observer) {
        settings.cluster.onChange(_ -> observer.run());
    }

    /** The port for TLS, or 0. */
    public int port() {
        return settings.port.get();
    }

    /**
     * Wraps a socket that has connected to another server, while one of those two settings is on.
     * Starting it begins the handshake.
     */
    public Transport connect(Transport socket) {
        return wrap(loop, socket, getConfiguration().engines.createClientEngine());
    }

    /** As {@link #connect(Transport)}, for a socket that blocks. */
    public Socket connect(Socket socket) throws IOException {
        return getConfiguration().engines.wrapClientSocket(socket);
    }

    /**
     * As {@link #connect(Transport)}, for a socket accepted from a server, which must show a
     * certificate.
     */
    public Transport acceptPeer(Transport socket) {
        return wrap(loop, socket, getConfiguration().engines.createPeerServerEngine());
    }

    /**
     * Continues the handshakes and reads that wait for a task of the event loop, which runs none
     * while a slow script serves other clients. Without this, no new client could send SCRIPT KILL.
     */
    public void runPendingTasks() {
        TlsTransport.runPendingTasks(loop);
    }

    private Transport accept(EventLoop socketLoop, Transport socket) {
        Configuration current = getConfiguration();
        return wrap(socketLoop, socket, current.engines.createServerEngine(current.clientAuth));
    }

    private static Transport wrap(EventLoop socketLoop, Transport socket, SSLEngine engine) {
        return new TlsTransport(socketLoop, socket, engine, TlsTransport.DEFAULT_HANDSHAKE_TIMEOUT);
    }

    private Configuration getConfiguration() {
        return Objects.requireNonNull(configuration, "TLS is off");
    }

    private void configure() {
        try {
            configuration =
                    settings.isInUse()
                            ? new Configuration(
                                    new TlsEngineFactory(loader.loadOptions()),
                                    settings.getClientAuth())
                            : null;
        } catch (GeneralSecurityException e) {
            throw new ConfigException("Failed to configure TLS: " + e.getMessage());
        }
    }

    /**
     * Connections that are open keep the old configuration, as all do if the new one is invalid.
     */
    private void reconfigure() {
        try {
            configure();
        } catch (ConfigException e) {
            log.warning(String.valueOf(e.getMessage()));
            throw new SettingException("Unable to update TLS configuration. Check server logs.");
        }
    }
}

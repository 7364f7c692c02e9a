package dev.aerie.ae.tls.config;

import dev.aerie.ae.tls.TlsIdentity;
import dev.aerie.ae.tls.x509.KeyStores;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** Creates the engines of one immutable configuration. Thread-safe. */
public final class TlsEngineFactory {

    private final SecureRandom random = new SecureRandom();
    private final KeyManager[] serverKeys;
    private final TrustManager[] trustManagers;
    private final SSLContext serverContext;
    private final TrustManager[] peerTrustManagers;

    /** Separate, so that a peer cannot skip the name check by resuming a client's session. */
    private final SSLContext peerServerContext;

    private final SSLContext clientContext;
    private final SSLParameters parameters = new SSLParameters();
    private final boolean resumesSessions;

    public TlsEngineFactory(TlsOptions options) throws GeneralSecurityException {
        serverKeys = createKeyManagers(options.serverIdentity());
        trustManagers = KeyStores.createTrustManagers(options.trustedCertificates());
        peerTrustManagers =
                options.expectedPeerNames().isEmpty()
                        ? trustManagers
                        : new TrustManager[] {
                            new PeerNameTrustManager(
                                    (X509TrustManager) trustManagers[0],
                                    options.expectedPeerNames())
                        };
        serverContext = createContext(serverKeys, trustManagers);
        peerServerContext = createContext(serverKeys, peerTrustManagers);
        clientContext =
                createContext(createKeyManagers(options.clientIdentity()), peerTrustManagers);
        TlsOptions.SessionCache cache = options.sessionCache();
        resumesSessions = cache.enabled() && cache.timeoutSeconds() > 0;
        for (SSLContext context : List.of(serverContext, peerServerContext)) {
            context.getServerSessionContext().setSessionCacheSize(cache.maxSize());
            context.getServerSessionContext().setSessionTimeout(cache.timeoutSeconds());
        }
        parameters.setCipherSuites(options.cipherSuites().toArray(String[]::new));
        parameters.setProtocols(options.protocols().toArray(String[]::new));
        parameters.setUseCipherSuitesOrder(options.prefersServerCiphers());
    }

    /** Returns the cipher suites that the JDK enables by default, in its order of preference. */
    public static List<String> getDefaultCipherSuites() throws GeneralSecurityException {
        var context = SSLContext.getInstance("TLS");
        context.init(new KeyManager[0], new TrustManager[0], null);
        return List.of(context.getDefaultSSLParameters().getCipherSuites());
    }

    public SSLEngine createServerEngine(ClientAuth clientAuth) {
        // Sessions and the keys of their tickets belong to a context, so a new one resumes none.
        SSLEngine engine =
                createEngine(
                        resumesSessions ? serverContext : createContext(serverKeys, trustManagers),
                        false);
        switch (clientAuth) {
            case REQUIRED -> engine.setNeedClientAuth(true);
            case OPTIONAL -> engine.setWantClientAuth(true);
            case NONE -> {}
        }
        return engine;
    }

    /** Creates the engine for a connection from another server, which must show a certificate. */
    public SSLEngine createPeerServerEngine() {
        SSLEngine engine =
                createEngine(
                        resumesSessions
                                ? peerServerContext
                                : createContext(serverKeys, peerTrustManagers),
                        false);
        engine.setNeedClientAuth(true);
        return engine;
    }

    public SSLEngine createClientEngine() {
        return createEngine(clientContext, true);
    }

    /** Returns the client side of TLS on the blocking socket {@code connected}. */
    public Socket wrapClientSocket(Socket connected) throws IOException {
        var socket =
                (SSLSocket)
                        clientContext
                                .getSocketFactory()
                                .createSocket(connected, null, connected.getPort(), true);
        socket.setSSLParameters(parameters);
        return socket;
    }

    private SSLEngine createEngine(SSLContext context, boolean isClient) {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(isClient);
        engine.setSSLParameters(parameters);
        return engine;
    }

    private SSLContext createContext(KeyManager[] keys, TrustManager[] trust) {
        try {
            var context = SSLContext.getInstance("TLS");
            context.init(keys, trust, random);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has TLS", e);
        }
    }

    private static KeyManager[] createKeyManagers(TlsIdentity identity)
            throws GeneralSecurityException {
        return KeyStores.createKeyManagers(identity.chain(), identity.key());
    }
}

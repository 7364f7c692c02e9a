package dev.aerie.redis.core.tls;

import static dev.aerie.redis.api.setting.Setting.Trait.SENSITIVE;

import dev.aerie.ae.tls.config.ClientAuth;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.listener.Listeners;
import java.util.List;

/** The {@code tls-*} settings. */
final class TlsSettings {
    enum ClientCertificates {
        NO,
        YES,
        OPTIONAL
    }

    /** Equal only to itself, so that setting the same name again reloads a renewed file. */
    static final class FileName {
        private final String name;

        private FileName(String name) {
            this.name = name;
        }

        boolean isEmpty() {
            return name.isEmpty();
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** A certificate chain and its key. */
    record Identity(
            Setting<FileName> certificate, Setting<FileName> key, Setting<String> password) {}

    final Identity server;
    final Identity client;
    final Setting<FileName> authorityFile;
    final Setting<FileName> authorityDirectory;
    final Setting<ClientCertificates> clientCertificates;
    final Setting<List<String>> expectedPeerNames;
    final Setting<String> protocols;
    final Setting<String> ciphers;
    final Setting<String> cipherSuites;
    final Setting<Boolean> preferServerCiphers;
    final Setting<Boolean> sessionCaching;
    final Setting<Integer> sessionCacheSize;
    final Setting<Integer> sessionSeconds;
    final Setting<FileName> dhParameters;
    final Setting<Boolean> replication;
    final Setting<Boolean> cluster;
    final Setting<Integer> port;

    private final Settings registry;
    private final Runnable onChange;

    TlsSettings(Settings registry, Runnable onChange) {
        this.registry = registry;
        this.onChange = onChange;
        port =
                declare(
                        Setting.of("tls-port", 0, Listeners.PORT),
                        "The TCP port for TLS; 0 for none, or auto for any free one.");
        server = identity("tls", "the server's");
        client = identity("tls-client", "outgoing connections'");
        authorityFile =
                file(
                        "tls-ca-cert-file",
                        "A PEM file of the authorities that peers' certificates must come from.");
        authorityDirectory =
                file(
                        "tls-ca-cert-dir",
                        "A directory of certificate authorities, prepared by openssl rehash.");
        clientCertificates =
                declare(
                        Setting.ofChoice("tls-auth-clients", ClientCertificates.YES),
                        "Whether clients must show a certificate.");
        expectedPeerNames =
                declare(
                        Setting.of("tls-expected-peer-name", List.of(), new PeerNamesSyntax()),
                        "DNS names of which the certificate of a primary, a cluster node or a MIGRATE target must have one.");
        protocols =
                declare(
                        Setting.ofText("tls-protocols", ""),
                        "TLSv1.2, TLSv1.3 or, by default, both.");
        ciphers =
                declare(
                        Setting.ofText("tls-ciphers", ""),
                        "The cipher suites of TLS 1.2, in OpenSSL's notation.");
        cipherSuites =
                declare(
                        Setting.ofText("tls-ciphersuites", ""),
                        "The cipher suites of TLS 1.3, with colons between.");
        preferServerCiphers =
                declare(
                        Setting.ofBoolean("tls-prefer-server-ciphers", false),
                        "Whether the server's order of suites counts, not the client's.");
        sessionCaching =
                declare(
                        Setting.ofBoolean("tls-session-caching", true),
                        "Whether clients may resume a TLS session.");
        sessionCacheSize =
                declare(
                        Setting.ofInt("tls-session-cache-size", 20_480, 0, Integer.MAX_VALUE),
                        "How many TLS sessions are kept; 0 for no limit.");
        sessionSeconds =
                declare(
                        Setting.ofInt("tls-session-cache-timeout", 300, 0, Integer.MAX_VALUE),
                        "For how many seconds a TLS session can be resumed.");
        dhParameters =
                file(
                        "tls-dh-params-file",
                        "Rejected while TLS is on: the JDK chooses its own groups.");
        replication =
                declare(
                        Setting.ofBoolean("tls-replication", false),
                        "Whether a replica reaches its primary over TLS.");
        cluster =
                declare(
                        Setting.ofBoolean("tls-cluster", false),
                        "Whether the cluster bus uses TLS.");
    }

    boolean connectsOut() {
        return replication.get() || cluster.get();
    }

    boolean isInUse() {
        return port.get() != 0 || connectsOut();
    }

    private Identity identity(String prefix, String owner) {
        return new Identity(
                file(
                        prefix + "-cert-file",
                        "A PEM file of " + owner + " certificate and its chain."),
                file(prefix + "-key-file", "A PEM file of " + owner + " private key."),
                declare(
                        Setting.ofText(prefix + "-key-file-pass", "").with(SENSITIVE),
                        "The password of " + owner + " private key."));
    }

    private Setting<FileName> file(String name, String summary) {
        return declare(
                Setting.of(name, new FileName(""), (text, _) -> new FileName(text)), summary);
    }

    private <T> Setting<T> declare(Setting<T> setting, String summary) {
        setting.summary(summary).declareIn(registry).onChange(_ -> onChange.run());
        return setting;
    }

    ClientAuth getClientAuth() {
        return switch (clientCertificates.get()) {
            case NO -> ClientAuth.NONE;
            case OPTIONAL -> ClientAuth.OPTIONAL;
            case YES -> ClientAuth.REQUIRED;
        };
    }
}

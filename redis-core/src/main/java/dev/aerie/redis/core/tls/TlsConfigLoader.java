package dev.aerie.redis.core.tls;

import dev.aerie.ae.tls.TlsIdentity;
import dev.aerie.ae.tls.config.CipherList;
import dev.aerie.ae.tls.config.ClientAuth;
import dev.aerie.ae.tls.config.TlsEngineFactory;
import dev.aerie.ae.tls.config.TlsOptions;
import dev.aerie.ae.tls.x509.PemFile;
import dev.aerie.ae.tls.x509.PrivateKeys;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the files and parses the lists that the TLS settings name. An error names its setting. */
final class TlsConfigLoader {
    private static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");

    @FunctionalInterface
    private interface FileParser<T> {
        T parse(Path file) throws IOException, GeneralSecurityException;
    }

    private final TlsSettings settings;
    private final SettingRegistry registry;

    TlsConfigLoader(TlsSettings settings, SettingRegistry registry) {
        this.settings = settings;
        this.registry = registry;
    }

    /** Returns the options for the current settings, or throws {@link ConfigException}. */
    TlsOptions loadOptions() throws GeneralSecurityException {
        if (!settings.dhParameters.get().isEmpty()) {
            throw createError(
                    settings.dhParameters,
                    "the JDK chooses its own Diffie-Hellman groups; remove this setting");
        }
        TlsIdentity server = readIdentity(settings.server);
        List<X509Certificate> trusted = readTrustedCertificates();
        boolean hasClientIdentity =
                !settings.client.certificate().get().isEmpty()
                        || !settings.client.key().get().isEmpty();
        TlsIdentity client = hasClientIdentity ? readIdentity(settings.client) : server;
        List<String> enabled = TlsEngineFactory.getDefaultCipherSuites();
        List<String> suites =
                new ArrayList<>(
                        parseList(
                                settings.cipherSuites, list -> CipherList.forTls13(list, enabled)));
        suites.addAll(parseList(settings.ciphers, list -> CipherList.forTls12(list, enabled)));
        return new TlsOptions(
                server,
                client,
                trusted,
                settings.expectedPeerNames.get(),
                parseList(settings.protocols, TlsConfigLoader::parseProtocols),
                suites,
                settings.preferServerCiphers.get(),
                new TlsOptions.SessionCache(
                        settings.sessionCaching.get(),
                        settings.sessionCacheSize.get(),
                        settings.sessionSeconds.get()));
    }

    private static List<String> parseProtocols(String list) {
        return list.isBlank()
                ? PROTOCOLS
                : Stream.of(list.strip().split(" +", -1))
                        .map(TlsConfigLoader::parseProtocol)
                        .toList();
    }

    private static String parseProtocol(String name) {
        return PROTOCOLS.stream()
                .filter(name::equalsIgnoreCase)
                .findAny()
                .orElseThrow(() ->
                        new IllegalArgumentException(
                                "'" + name + "' is neither TLSv1.2 nor TLSv1.3"));
    }

    private TlsIdentity readIdentity(TlsSettings.Identity identity) {
        List<X509Certificate> chain = readFile(identity.certificate(), PemFile::readCertificates);
        String password = identity.password().get();
        return new TlsIdentity(
                chain,
                readFile(
                        identity.key(),
                        file -> PrivateKeys.read(file, password, chain.getFirst().getPublicKey())));
    }

    private List<X509Certificate> readTrustedCertificates() {
        List<X509Certificate> trusted = new ArrayList<>();
        if (!settings.authorityFile.get().isEmpty()) {
            trusted.addAll(readFile(settings.authorityFile, PemFile::readCertificates));
        }
        if (!settings.authorityDirectory.get().isEmpty()) {
            trusted.addAll(
                    readFile(settings.authorityDirectory, PemFile::readCertificateDirectory));
        }
        if (trusted.isEmpty()
                && (settings.getClientAuth() != ClientAuth.NONE || settings.connectsOut())) {
            throw createError(
                    settings.authorityFile,
                    "this or tls-ca-cert-dir is needed by tls-auth-clients, tls-replication and tls-cluster");
        }
        return trusted;
    }

    private <T> T readFile(Setting<TlsSettings.FileName> setting, FileParser<T> parser) {
        if (setting.get().isEmpty()) {
            throw createError(setting, "TLS needs this file");
        }
        try {
            return parser.parse(registry.resolve(setting.get().toString()));
        } catch (IOException e) {
            throw createError(setting, setting.get() + ": " + ConfigReader.describe(e));
        } catch (GeneralSecurityException | InvalidPathException e) {
            throw createError(setting, setting.get() + ": " + e.getMessage());
        }
    }

    private static List<String> parseList(
            Setting<String> setting, Function<String, List<String>> parser) {
        try {
            return parser.apply(setting.get());
        } catch (IllegalArgumentException e) {
            throw createError(setting, String.valueOf(e.getMessage()));
        }
    }

    private static ConfigException createError(Setting<?> setting, String cause) {
        return new ConfigException("'" + setting.name() + "': " + cause);
    }
}

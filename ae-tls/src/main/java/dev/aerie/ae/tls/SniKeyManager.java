package dev.aerie.ae.tls;

import dev.aerie.ae.tls.x509.CertificateNames;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Selects a server's identity by the host name that the client requests. The JDK's key managers
 * consider the key type first, and so may select another host's certificate.
 */
final class SniKeyManager extends X509ExtendedKeyManager {
    private record Entry(String alias, TlsIdentity identity, List<String> hostNames) {}

    private final List<Entry> entries = new ArrayList<>();

    /** {@code identities} are in order of preference. */
    SniKeyManager(List<TlsIdentity> identities) throws CertificateParsingException {
        for (TlsIdentity identity : identities) {
            entries.add(
                    new Entry(
                            String.valueOf(entries.size()),
                            identity,
                            CertificateNames.getHostNames(identity.chain().getFirst())));
        }
    }

    static Optional<String> findServerName(@Nullable SSLSession session) {
        return session instanceof ExtendedSSLSession extended
                ? extended.getRequestedServerNames().stream()
                        .flatMap(name ->
                                name instanceof SNIHostName host
                                        ? Stream.of(host.getAsciiName())
                                        : Stream.empty())
                        .findFirst()
                : Optional.empty();
    }

    @Override
    public @Nullable String chooseEngineServerAlias(
            String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
        return findCandidates(findServerName(engine.getHandshakeSession()).orElse("")).stream()
                .filter(entry ->
                        entry.identity
                                .chain()
                                .getFirst()
                                .getPublicKey()
                                .getAlgorithm()
                                .equals(keyType))
                .map(Entry::alias)
                .findFirst()
                .orElse(null);
    }

    /** Returns the exact matches, or else the wildcard matches, or else the default identity. */
    private List<Entry> findCandidates(String host) {
        List<Entry> matches = findEntries(host::equalsIgnoreCase);
        if (matches.isEmpty()) {
            matches = findEntries(name -> CertificateNames.matchesHostName(name, host));
        }
        return matches.isEmpty() ? entries.subList(0, 1) : matches;
    }

    private List<Entry> findEntries(Predicate<String> nameFilter) {
        return entries.stream()
                .filter(entry -> entry.hostNames.stream().anyMatch(nameFilter))
                .toList();
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return entries.get(Integer.parseInt(alias))
                .identity
                .chain()
                .toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return entries.get(Integer.parseInt(alias)).identity.key();
    }

    // A server's SSLEngine calls none of the following methods.

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
        return null;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
        return null;
    }

    @Override
    public @Nullable String chooseClientAlias(
            String[] keyTypes, Principal[] issuers, Socket socket) {
        return null;
    }
}

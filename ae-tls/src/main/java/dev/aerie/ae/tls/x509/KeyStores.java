package dev.aerie.ae.tls.x509;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Creates the JDK's key and trust managers from keys and certificates in memory. */
public final class KeyStores {
    /** The key store never leaves memory. */
    private static final char[] NO_PASSWORD = {};

    private KeyStores() {}

    public static KeyManager[] createKeyManagers(List<X509Certificate> chain, PrivateKey key)
            throws GeneralSecurityException {
        KeyStore store = createKeyStore();
        store.setKeyEntry("identity", key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
        var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    /** Returns managers that trust only {@code trusted}, and not the JDK's own authorities. */
    public static TrustManager[] createTrustManagers(List<X509Certificate> trusted)
            throws GeneralSecurityException {
        KeyStore store = createKeyStore();
        for (X509Certificate certificate : trusted) {
            store.setCertificateEntry("authority " + store.size(), certificate);
        }
        var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    /** JKS, since PKCS#12 would spend time on deriving keys, and requires an ordered chain. */
    private static KeyStore createKeyStore() throws GeneralSecurityException {
        var store = KeyStore.getInstance("JKS");
        try {
            store.load(null, null);
        } catch (IOException e) {
            throw new KeyStoreException(e);
        }
        return store;
    }
}

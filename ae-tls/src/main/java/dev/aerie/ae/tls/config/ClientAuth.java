package dev.aerie.ae.tls.config;

/** Whether a TLS server asks clients for a certificate. */
public enum ClientAuth {
    NONE,
    OPTIONAL,
    REQUIRED
}

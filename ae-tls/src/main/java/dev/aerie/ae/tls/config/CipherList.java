package dev.aerie.ae.tls.config;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Chooses among the JDK's cipher suites by lists in OpenSSL's notation. An invalid list causes an
 * {@link IllegalArgumentException}.
 */
public final class CipherList {
    /** Families of which the JDK enables no member, so that removing them is already done. */
    private static final Set<String> ABSENT =
            Set.of(
                    "aNULL",
                    "eNULL",
                    "NULL",
                    "MEDIUM",
                    "LOW",
                    "EXP",
                    "EXPORT",
                    "MD5",
                    "RC2",
                    "RC4",
                    "DES",
                    "3DES",
                    "IDEA",
                    "SEED",
                    "CAMELLIA",
                    "ARIA",
                    "AESCCM",
                    "AESCCM8",
                    "PSK",
                    "SRP",
                    "ADH",
                    "AECDH",
                    "kRSA",
                    "RSA",
                    "SSLv2");

    private static final Pattern UP_TO_TLS_12 =
            Pattern.compile(
                    "TLS_(ECDHE|DHE)_(RSA|ECDSA|DSS)_WITH_(AES_128|AES_256|CHACHA20)_(GCM|CBC|POLY1305)_(SHA\\d*)");

    /** A suite by the JDK's name, with OpenSSL's name and those of its families. */
    private record Suite(String name, Set<String> labels) {}

    private CipherList() {}

    /** The suites of TLS 1.3, whose names are the standard ones. An empty list keeps all. */
    public static List<String> forTls13(String list, List<String> enabled) {
        List<String> available =
                enabled.stream().filter(name -> name.matches("TLS_(AES|CHACHA20)_.*")).toList();
        return list.isEmpty()
                ? available
                : notEmpty(terms(list).filter(available::contains).distinct().toList());
    }

    /** The suites of TLS 1.2. An empty list keeps all. */
    public static List<String> forTls12(String list, List<String> enabled) {
        List<Suite> available =
                enabled.stream()
                        .map(UP_TO_TLS_12::matcher)
                        .filter(Matcher::matches)
                        .map(CipherList::suite)
                        .toList();
        Set<Suite> chosen = new LinkedHashSet<>();
        Set<Suite> banned = new HashSet<>();
        for (String term : terms(list.isEmpty() ? "DEFAULT" : list).toList()) {
            List<String> labels = List.of(term.replaceFirst("^[!+-]", "").split("\\+", -1));
            labels.forEach(label -> checkKnown(label, available));
            List<Suite> named =
                    available.stream().filter(suite -> suite.labels.containsAll(labels)).toList();
            switch (term.charAt(0)) {
                case '!' -> banned.addAll(named);
                case '-' -> named.forEach(chosen::remove);
                case '+' ->
                        chosen.stream()
                                .filter(named::contains)
                                .toList()
                                .forEach(suite -> {
                                    chosen.remove(suite);
                                    chosen.add(suite);
                                });
                default -> chosen.addAll(named);
            }
        }
        chosen.removeAll(banned);
        return notEmpty(chosen.stream().map(Suite::name).toList());
    }

    private static Stream<String> terms(String list) {
        return Stream.of(list.split("[:, ]", -1)).filter(term -> !term.isEmpty());
    }

    /** A single suite that the JDK lacks is just not used, but an unknown family could mean any. */
    private static void checkKnown(String label, List<Suite> available) {
        if (!label.contains("-")
                && !ABSENT.contains(label)
                && available.stream().noneMatch(suite -> suite.labels.contains(label))) {
            throw new IllegalArgumentException("the term '" + label + "' is not supported");
        }
    }

    private static List<String> notEmpty(List<String> suites) {
        if (suites.isEmpty()) {
            throw new IllegalArgumentException("it leaves no cipher suite that the JDK enables");
        }
        return suites;
    }

    private static Suite suite(Matcher name) {
        String exchange = name.group(1);
        String signature = name.group(2);
        String cipher = name.group(3).replace("_", "");
        String mode = name.group(4);
        String hash = name.group(5);
        Set<String> labels =
                new HashSet<>(
                        List.of(
                                "DEFAULT",
                                "ALL",
                                "HIGH",
                                exchange,
                                "k" + exchange,
                                "a" + signature,
                                cipher));
        labels.addAll(
                exchange.equals("DHE")
                        ? List.of("DH", "EDH", "kEDH")
                        : List.of("ECDH", "EECDH", "kEECDH"));
        if (!signature.equals("RSA")) { // alone, RSA names the key exchange
            labels.add(signature);
        }
        if (hash.equals("SHA")) {
            labels.addAll(
                    exchange.equals("DHE")
                            ? List.of("SHA1", "SSLv3")
                            : List.of("SHA1", "TLSv1", "TLSv1.0"));
        } else {
            labels.add("TLSv1.2");
        }
        String start = exchange + "-" + signature + "-" + cipher + "-";
        labels.addAll(
                switch (mode) {
                    case "GCM" -> List.of(start + "GCM-" + hash, "AES", "AESGCM");
                    case "CBC" -> List.of(start + hash, "AES", "CBC", hash);
                    default -> List.of(start + mode);
                });
        return new Suite(name.group(), labels);
    }
}

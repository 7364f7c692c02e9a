package dev.aerie.redis.core.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.api.bytes.Bytes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** A user's passwords, of which only SHA-256 hashes are kept. */
public final class Passwords {
    private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

    private final Set<String> hashes = new LinkedHashSet<>();
    private boolean acceptsAny;

    Passwords copy() {
        var copy = new Passwords();
        copy.hashes.addAll(hashes);
        copy.acceptsAny = acceptsAny;
        return copy;
    }

    public static String hash(Bytes password) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(password.toArray()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    /** Takes the same time wherever the hashes differ, and whichever of them matches. */
    public boolean matchesHash(String hash) {
        byte[] candidate = hash.getBytes(ISO_8859_1);
        boolean accepted = acceptsAny;
        for (String known : hashes) {
            accepted |= MessageDigest.isEqual(candidate, known.getBytes(ISO_8859_1));
        }
        return accepted;
    }

    public boolean acceptsAny() {
        return acceptsAny;
    }

    public Set<String> getHashes() {
        return hashes;
    }

    public void reset(boolean acceptAny) {
        hashes.clear();
        acceptsAny = acceptAny;
    }

    public void add(String hash) {
        hashes.add(requireValidHash(hash));
        acceptsAny = false;
    }

    void remove(String hash) {
        if (!hashes.remove(requireValidHash(hash))) {
            throw new RuleException(
                    "The password you are trying to remove from the user does not exist");
        }
    }

    private static String requireValidHash(String hash) {
        if (!HASH.matcher(hash).matches()) {
            throw new RuleException(
                    "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters");
        }
        return hash;
    }
}

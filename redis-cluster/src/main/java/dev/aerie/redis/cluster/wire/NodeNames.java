package dev.aerie.redis.cluster.wire;

import java.util.HexFormat;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/**
 * Validates node ids, IPs, host names and node names, so that none can corrupt a line of
 * nodes.conf.
 */
public final class NodeNames {
    public static final int ID_LENGTH = 40;
    public static final int MAX_NAME_LENGTH = 255;

    static final int MAX_IP_LENGTH = 45;

    private static final Pattern INVALID_NAME_CHARACTER = Pattern.compile("[^!-~]|[,=]");

    private NodeNames() {}

    public static String newId(RandomGenerator random) {
        byte[] bytes = new byte[ID_LENGTH / 2];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    public static boolean isId(String text) {
        return text.length() == ID_LENGTH && isAlphanumericOr("", text);
    }

    public static boolean isIp(String text) {
        return text.length() <= MAX_IP_LENGTH && isAlphanumericOr(".:%_-", text);
    }

    public static boolean isHostname(String text) {
        return text.length() <= MAX_NAME_LENGTH && isAlphanumericOr(".-", text);
    }

    /**
     * Returns whether {@code text} is free of control characters and of the field separators of
     * nodes.conf.
     */
    static boolean hasNoDelimiter(String text) {
        return text.chars()
                .noneMatch(character -> character <= ' ' || character == ',' || character == '=');
    }

    /** Truncates {@code text}, and replaces each invalid character with an underscore. */
    public static String sanitizeNodeName(String text) {
        return INVALID_NAME_CHARACTER
                .matcher(text.substring(0, Math.min(text.length(), MAX_NAME_LENGTH)))
                .replaceAll("_");
    }

    private static boolean isAlphanumericOr(String others, String text) {
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (character > 'z'
                    || !(Character.isLetterOrDigit(character) || others.indexOf(character) >= 0)) {
                return false;
            }
        }
        return true;
    }
}

package dev.aerie.redis.core.acl;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The key patterns or the channel patterns of a selector, each with read or write access. */
public final class AclPatterns {
    public static final int READ = 1;
    public static final int WRITE = 2;
    static final int READ_WRITE = READ | WRITE;

    private static final Bytes STAR = Bytes.of("*");

    private record Grant(Bytes pattern, int access) {}

    private final char prefix;
    private final String subjectName;
    private final Map<Bytes, Grant> grants = new LinkedHashMap<>();
    private boolean matchesAll;

    /** The grants again, so that a check needs no iterator. Made at the first check. */
    private Grant @Nullable [] grantArray;

    private AclPatterns(char prefix, String subjectName) {
        this.prefix = prefix;
        this.subjectName = subjectName;
    }

    public static AclPatterns ofKeys() {
        return new AclPatterns('~', "keys");
    }

    static AclPatterns ofChannels() {
        return new AclPatterns('&', "channels");
    }

    /** Only a fresh copy may be changed. */
    AclPatterns copy() {
        var copy = new AclPatterns(prefix, subjectName);
        copy.grants.putAll(grants);
        copy.matchesAll = matchesAll;
        return copy;
    }

    void reset(boolean allowAll) {
        grants.clear();
        matchesAll = allowAll;
    }

    void add(String pattern, int access) {
        if (matchesAll) {
            throw new RuleException(
                    "Adding a pattern after the * pattern (or the 'all%s' flag) is not valid and does not have any effect. Try 'reset%s' to start with an empty list of %s"
                            .formatted(
                                    subjectName,
                                    subjectName,
                                    prefix == '~' ? "patterns" : subjectName));
        }
        if (!RuleSyntax.isOneWord(pattern)) {
            throw RuleException.syntax();
        }
        Bytes bytes = Bytes.ofLatin1(pattern);
        grants.merge(
                bytes, new Grant(bytes, access), (old, _) -> new Grant(bytes, old.access | access));
    }

    public boolean matchesAll() {
        return matchesAll;
    }

    /** Whether one pattern matches {@code name} and grants all bits of {@code access}. */
    public boolean allows(Bytes name, int access) {
        if (matchesAll) {
            return true;
        }
        if (grantArray == null) {
            grantArray = grants.values().toArray(Grant[]::new);
        }
        for (Grant grant : grantArray) {
            if ((grant.access & access) == access && Glob.matches(grant.pattern, name)) {
                return true;
            }
        }
        return false;
    }

    /** As {@link #allows}, for every name that starts with {@code namePrefix}. */
    public boolean allowsPrefix(Bytes namePrefix, int access) {
        return matchesAll
                || grants.values().stream()
                        .anyMatch(grant ->
                                (grant.access & access) == access
                                        && Glob.matchesAllWithPrefix(grant.pattern, namePrefix));
    }

    /** Whether exactly {@code pattern} is present and grants all bits of {@code access}. */
    boolean containsPattern(Bytes pattern, int access) {
        Grant grant = grants.get(pattern);
        return matchesAll || (grant != null && (grant.access & access) == access);
    }

    public boolean allowsReadingAll() {
        return containsPattern(STAR, READ);
    }

    public String format() {
        return matchesAll
                ? prefix + "*"
                : grants.values().stream().map(this::format).collect(Collectors.joining(" "));
    }

    private String format(Grant grant) {
        String access =
                switch (grant.access) {
                    case READ -> "%R";
                    case WRITE -> "%W";
                    // A bare ~* would be read back as allkeys, which no pattern may follow.
                    default -> prefix == '~' && grant.pattern.equals(STAR) ? "%RW" : "";
                };
        return access + prefix + grant.pattern.toLatin1();
    }
}

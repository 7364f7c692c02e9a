package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.api.value.Type;
import org.jspecify.annotations.Nullable;

/**
 * The options and the reply of one SCAN, HSCAN, SSCAN or ZSCAN. Elements are buffered, because the
 * next cursor is known last but sent first.
 *
 * {@snippet :
 * long cursor = ScanRequest.parseCursor(call, 2);
 * try (var set = db.forRead(call.arg(1), Type.SET)) {
 *     if (!set.exists()) {
 *         ScanRequest.replyEmpty(reply); // whatever the options, as in Redis
 *         return;
 *     }
 *     var scan = new ScanRequest(call, db, Type.SET);
 *     scan.sendReply(reply, set.scan(cursor, scan.count(), scan::addIfMatching));
 * }
 * }
 */
public final class ScanRequest {
    private static final long DEFAULT_COUNT = 10;

    private final Db db;
    private final ElementBuffer elements = new ElementBuffer();
    private final BytesBuilder scoreText = new BytesBuilder();
    private long count = DEFAULT_COUNT;
    private @Nullable Bytes pattern;
    private @Nullable String typeFilter;
    private boolean withValues = true;

    /**
     * Parses the options of a scan over a value of {@code scannedType}, or over the keyspace for
     * {@link Type#ANY}.
     */
    public ScanRequest(Args args, Db db, Type<?> scannedType) {
        this.db = db;
        for (int i = scannedType == Type.ANY ? 2 : 3; i < args.count(); i++) {
            boolean hasOperand = i + 1 < args.count();
            if (hasOperand && args.is(i, "COUNT")) {
                count = args.asLong(++i);
                if (count < 1) {
                    throw Errors.syntax();
                }
            } else if (hasOperand && args.is(i, "MATCH")) {
                pattern = Glob.isEverything(args.arg(++i)) ? null : args.arg(i);
            } else if (hasOperand && scannedType == Type.ANY && args.is(i, "TYPE")) {
                typeFilter = args.arg(++i).toLatin1();
            } else if (!args.is(i, "NOVALUES")) {
                throw Errors.syntax();
            } else if (scannedType == Type.HASH) {
                withValues = false;
            } else {
                throw Errors.of("NOVALUES option can only be used in HSCAN");
            }
        }
    }

    /** Parses the unsigned 64-bit cursor at {@code index}. */
    public static long parseCursor(Args args, int index) {
        try {
            return Long.parseUnsignedLong(args.arg(index).toLatin1());
        } catch (NumberFormatException _) {
            throw Errors.of("invalid cursor");
        }
    }

    /** Sends the reply for a missing key. */
    public static void replyEmpty(Reply reply) {
        reply.array(2);
        reply.bulk(0);
        reply.array(0);
    }

    /** The COUNT option: the approximate number of elements to visit. */
    public long count() {
        return count;
    }

    /** Adds {@code member} to the reply if it matches MATCH, and returns whether it does. */
    public boolean addIfMatching(Bytes member) {
        boolean matches = pattern == null || Glob.matches(pattern, member);
        if (matches) {
            elements.add(member, db);
        }
        return matches;
    }

    /** Adds {@code key} to the reply if it matches TYPE and MATCH. */
    public void addKeyIfMatching(Bytes key, Type<?> type) {
        if (typeFilter == null || typeFilter.equalsIgnoreCase(type.name())) {
            addIfMatching(key);
        }
    }

    /**
     * Adds {@code field} to the reply if it matches MATCH, with its value unless NOVALUES was
     * given.
     */
    public void addFieldIfMatching(Bytes field, ByteSource value) {
        if (addIfMatching(field) && withValues) {
            elements.add(value, db);
        }
    }

    /** Adds {@code member} and its score to the reply if it matches MATCH. */
    public void addScoredIfMatching(Bytes member, double score) {
        if (addIfMatching(member)) {
            elements.add(scoreText.clear().appendDouble(score), db);
        }
    }

    /** Sends {@code nextCursor} and the buffered elements. */
    public void sendReply(Reply reply, long nextCursor) {
        reply.array(2);
        reply.bulk(nextCursor);
        reply.array(elements.size());
        for (int i = 0; i < elements.size(); i++) {
            reply.bulk(elements.get(i));
        }
    }
}

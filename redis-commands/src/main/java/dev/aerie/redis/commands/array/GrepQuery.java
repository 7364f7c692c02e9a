package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The predicates and options of ARGREP. They may come in any order, and the last option wins. */
final class GrepQuery {
    private enum Kind {
        EXACT,
        MATCH,
        GLOB,
        RE
    }

    private record Term(Kind kind, Bytes pattern) {}

    private static final Kind[] KINDS = Kind.values();
    private static final int MAX_PREDICATES = 250;
    private static final int MAX_REGEX_BYTES = 2048;

    private final Db db;
    private final List<Predicate<Bytes>> predicates = new ArrayList<>();
    private final BytesView text = new BytesView();
    private byte[] buffer = new byte[64];
    private long limit = Long.MAX_VALUE;
    private boolean requiresAll;
    private boolean isWithValues;
    private boolean ignoresCase;

    /** Parses the arguments from position {@code first} on. */
    GrepQuery(Args args, int first, Db db, RegexCache regexes) {
        this.db = db;
        var terms = new ArrayList<Term>();
        for (int i = first; i < args.count(); i++) {
            Kind kind = i + 1 < args.count() ? findKind(args.arg(i)) : null;
            if (kind != null) {
                terms.add(checkLimits(new Term(kind, args.arg(++i)), terms.size()));
            } else if (args.is(i, "LIMIT") && i + 1 < args.count()) {
                limit = ArrayArguments.parseLimit(args, ++i);
            } else if (args.is(i, "AND") || args.is(i, "OR")) {
                requiresAll = args.is(i, "AND");
            } else if (args.is(i, "WITHVALUES")) {
                isWithValues = true;
            } else if (args.is(i, "NOCASE")) {
                ignoresCase = true;
            } else {
                throw Errors.syntax();
            }
        }
        if (terms.isEmpty()) {
            throw Errors.syntax();
        }
        for (Term term : terms) {
            predicates.add(compile(term.kind(), term.pattern(), regexes));
        }
    }

    long getLimit() {
        return limit;
    }

    boolean isWithValues() {
        return isWithValues;
    }

    boolean matches(ByteSource element) {
        int length = element.length();
        if (length > buffer.length) {
            db.reserveMemory(length);
            buffer = new byte[length + length / 8];
        }
        element.copyTo(0, buffer, 0, length);
        text.wrap(buffer, 0, length);
        for (int i = 0; i < predicates.size(); i++) {
            if (predicates.get(i).test(text) != requiresAll) {
                return !requiresAll;
            }
        }
        return requiresAll;
    }

    private static @Nullable Kind findKind(Bytes keyword) {
        for (Kind kind : KINDS) {
            if (keyword.is(kind.name())) {
                return kind;
            }
        }
        return null;
    }

    private static Term checkLimits(Term term, int precedingCount) {
        if (precedingCount == MAX_PREDICATES) {
            throw Errors.of("too many predicates, maximum is " + MAX_PREDICATES);
        }
        if (term.kind() == Kind.RE && term.pattern().length() > MAX_REGEX_BYTES) {
            throw Errors.of(
                    "regular expression is too long, maximum is " + MAX_REGEX_BYTES + " bytes");
        }
        return term;
    }

    private Predicate<Bytes> compile(Kind kind, Bytes pattern, RegexCache regexes) {
        return switch (kind) {
            case EXACT ->
                    element ->
                            element.length() == pattern.length() && occursAt(element, 0, pattern);
            case MATCH -> element -> contains(element, pattern);
            case GLOB ->
                    ignoresCase
                            ? element -> Glob.matchesIgnoringCase(pattern, element)
                            : element -> Glob.matches(pattern, element);
            case RE -> regexes.getOrCompile(pattern, ignoresCase, db)::find;
        };
    }

    private boolean contains(Bytes element, Bytes pattern) {
        if (pattern.isEmpty()) {
            return true;
        }
        // The letter cases differ in bit 0x20, so this filter passes every possible start.
        int firstByte = pattern.byteAt(0) | 0x20;
        byte[] bytes = element.array();
        for (int i = 0, last = element.length() - pattern.length(); i <= last; i++) {
            if ((bytes[element.offset() + i] | 0x20) == firstByte
                    && occursAt(element, i, pattern)) {
                return true;
            }
        }
        return false;
    }

    private boolean occursAt(Bytes element, int offset, Bytes pattern) {
        for (int i = 0; i < pattern.length(); i++) {
            if (foldCase(element.byteAt(offset + i)) != foldCase(pattern.byteAt(i))) {
                return false;
            }
        }
        return true;
    }

    private int foldCase(byte symbol) {
        return ignoresCase && symbol >= 'A' && symbol <= 'Z' ? symbol | 0x20 : symbol;
    }
}

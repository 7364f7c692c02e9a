package dev.aerie.modules.search.suggest;

import static dev.aerie.modules.search.syntax.SearchCommands.declare;

import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ObjectValue;
import dev.aerie.redis.api.value.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The auto-complete commands, FT.SUG*. */
public final class SuggestionCommands {
    private static final Type<ObjectValue<SuggestionTrie>> TYPE =
            Type.ofObjects("trietype0", new TrieCodec(2));
    private static final int MAX_PREFIX_LENGTH = 100;

    /** TRIM omits the results whose score is this many times lower than the best. */
    private static final int TRIM_FACTOR = 10;

    private SuggestionCommands() {}

    public static void install(Registrar registrar) {
        registrar.add(TYPE);
        registrar.addInCategory(
                "search",
                declare("ft.sugadd", -4, "1.0.0", "Adds a string to an auto-complete dictionary.")
                        .syntax("key string score [INCR] [PAYLOAD payload]")
                        .flags(Flag.WRITE, Flag.DENYOOM)
                        .key(1, KeyFlag.RW, KeyFlag.UPDATE)
                        .handler(SuggestionCommands::addSuggestion),
                declare("ft.sugget", -3, "1.0.0", "Returns the best completions of a prefix.")
                        .syntax("key prefix [FUZZY] [WITHSCORES] [WITHPAYLOADS] [TRIM] [MAX count]")
                        .flags(Flag.READONLY)
                        .key(1, KeyFlag.RO, KeyFlag.ACCESS)
                        .handler(SuggestionCommands::getSuggestions),
                declare(
                                "ft.sugdel",
                                3,
                                "1.0.0",
                                "Deletes a string from an auto-complete dictionary.")
                        .syntax("key string")
                        .flags(Flag.WRITE)
                        .key(1, KeyFlag.RW, KeyFlag.DELETE)
                        .handler(SuggestionCommands::deleteSuggestion),
                declare("ft.suglen", 2, "1.0.0", "Returns the size of an auto-complete dictionary.")
                        .syntax("key")
                        .flags(Flag.READONLY, Flag.FAST)
                        .key(1, KeyFlag.RO)
                        .handler((call, db, reply) -> reply.integer(readTrie(call, db).size())));
    }

    private static void addSuggestion(Call call, Db db, Reply reply) {
        boolean isIncrement = false;
        Bytes payload = Bytes.EMPTY;
        for (var arguments = new ArgumentCursor(call, 4); arguments.hasNext(); ) {
            if (arguments.accept("INCR")) {
                isIncrement = true;
            } else if (!arguments.accept("PAYLOAD")) {
                throw new CommandException(
                        "Unknown argument `%.128s`".formatted(arguments.peek().toLatin1()));
            } else if (arguments.hasNext()) {
                payload = arguments.nextBytes("PAYLOAD");
            } else {
                throw new CommandException("Invalid payload: " + ArgumentCursor.MISSING);
            }
        }
        String text = Suggestion.decodeText(call.arg(2));
        float score = (float) call.asDouble(3, "invalid score");
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            SuggestionTrie trie =
                    Objects.requireNonNullElseGet(value.get(), SuggestionTrie::new).copy();
            Suggestion previous = trie.find(text);
            if (previous != null) {
                score += isIncrement ? previous.score() : 0;
                payload = payload.isEmpty() ? previous.payload() : payload;
            }
            if (Float.isNaN(score)) {
                throw Errors.of("resulting score is not a number (NaN)");
            }
            trie.put(new Suggestion(text, score, payload));
            value.set(trie);
            reply.integer(trie.size());
        }
    }

    private static void deleteSuggestion(Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            SuggestionTrie trie =
                    Objects.requireNonNullElseGet(value.get(), SuggestionTrie::new).copy();
            boolean isRemoved = trie.remove(call.arg(2).toString());
            if (isRemoved && trie.size() == 0) {
                value.delete();
            } else if (isRemoved) {
                value.set(trie);
            }
            reply.oneIf(isRemoved);
        }
    }

    private static void getSuggestions(Call call, Db db, Reply reply) {
        var flags = new HashSet<String>();
        long limit = 5;
        for (var arguments = new ArgumentCursor(call, 3); arguments.hasNext(); ) {
            if (arguments.accept("MAX")) {
                limit = Math.max(1, arguments.nextLong("MAX", 0, Long.MAX_VALUE));
            } else {
                Bytes option = arguments.nextBytes("FT.SUGGET");
                flags.add(
                        Stream.of("FUZZY", "WITHSCORES", "WITHPAYLOADS", "TRIM")
                                .filter(option::is)
                                .findAny()
                                .orElseThrow(() ->
                                        SearchError.PARSE_ARGS.create(
                                                "Unrecognized argument: %.128s"
                                                        .formatted(option.toLatin1()))));
            }
        }
        String prefix = call.arg(2).toString();
        if (prefix.length() > MAX_PREFIX_LENGTH) {
            throw new CommandException("Invalid query length");
        }
        List<Suggestion> results =
                readTrie(call, db).complete(prefix, flags.contains("FUZZY") ? 1 : 0, limit);
        if (flags.contains("TRIM") && !results.isEmpty() && results.getFirst().score() > 0) {
            float minScore = results.getFirst().score() / TRIM_FACTOR;
            results = results.stream().filter(result -> result.score() >= minScore).toList();
        }
        writeSuggestions(
                reply, results, flags.contains("WITHSCORES"), flags.contains("WITHPAYLOADS"));
    }

    private static void writeSuggestions(
            Reply reply, List<Suggestion> results, boolean withScores, boolean withPayloads) {
        reply.array(results.size() * (1L + (withScores ? 1 : 0) + (withPayloads ? 1 : 0)));
        for (Suggestion result : results) {
            reply.bulk(result.text());
            if (withScores) {
                reply.number(result.score());
            }
            if (withPayloads && result.payload().isEmpty()) {
                reply.nullValue();
            } else if (withPayloads) {
                reply.bulk(result.payload());
            }
        }
    }

    private static SuggestionTrie readTrie(Call call, Db db) {
        try (var value = db.forRead(call.arg(1), TYPE)) {
            return Objects.requireNonNullElseGet(value.get(), SuggestionTrie::new);
        }
    }
}

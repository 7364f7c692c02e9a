package dev.aerie.modules.search.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.modules.search.commands.RandomDocuments.Document;
import dev.aerie.modules.search.commands.RandomDocuments.Query;
import dev.aerie.redis.testkit.Frame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares queries with a brute-force scan of a model, under random writes. */
class SearchPropertyTest extends SearchTestBase {
    private static final int KEY_COUNT = 1_200;
    private static final int ROUND_COUNT = 40;
    private static final int QUERIES_PER_ROUND = 12;

    /** A key's document, and the round in which it expires. */
    private record Entry(Document document, int expirationRound) {}

    private final Map<String, Entry> model = new HashMap<>();
    private SplittableRandom random = new SplittableRandom(0);
    private RandomDocuments generator = new RandomDocuments(random);
    private boolean isJson;

    @ParameterizedTest
    @CsvSource({"HASH, 1, ''", "JSON, 2, WITHSUFFIXTRIE"})
    void queriesAgreeWithAScan(String type, long seed, String option) {
        random = new SplittableRandom(seed);
        generator = new RandomDocuments(random);
        isJson = type.equals("JSON");
        // The unused fields push "body" beyond the bits of a posting's field mask.
        String unused =
                IntStream.range(0, isJson ? 12 : 0)
                        .mapToObj(i -> " $.unused" + i + " TEXT")
                        .collect(Collectors.joining());
        String schema =
                "$.title AS title TEXT %1$s%2$s $.body AS body TEXT $.tags AS tags TAG INDEXMISSING %1$s $.n AS n NUMERIC $.at AS at GEO"
                        .formatted(option, unused);
        for (int round = 0; round < ROUND_COUNT; round++) {
            // The index is created over existing keys, and the keyspace shrinks and grows again.
            writeKeys(round, round == 0 ? KEY_COUNT * 2 : 150, round >= 10 && round < 30);
            if (round == 0) {
                client.run(
                        "FT.CREATE idx ON "
                                + type
                                + " SCHEMA "
                                + (isJson ? schema : schema.replace("$.", "")));
            }
            for (int i = 0; i < QUERIES_PER_ROUND; i++) {
                checkQuery(generator.createQuery(random.nextInt(4)));
            }
        }
        client.send(
                        "EVAL",
                        "for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('DEL', key) end",
                        0)
                .expectNull();
        assertMatches("*", "");
        assertThat(Stream.of("num_terms", "num_records").map(name -> getInfo(name).text()))
                .containsOnly("0");
    }

    private void checkQuery(Query query) {
        List<String> expected =
                model.keySet().stream()
                        .filter(key -> query.predicate().test(getDocument(key)))
                        .sorted()
                        .toList();
        List<String> ranked =
                search(query.text(), "SCORER", random.nextInt(4) == 0 ? "TFIDF" : "BM25STD");
        assertThat(ranked.stream().sorted().toList()).as(query.text()).isEqualTo(expected);
        List<Frame> page =
                client.call(
                                "FT.SEARCH idx",
                                query.text(),
                                "DIALECT",
                                2,
                                "NOCONTENT",
                                "SORTBY",
                                "n",
                                "LIMIT",
                                2,
                                5)
                        .items();
        assertThat(page.stream().skip(1).map(key -> getSortValue(key.text())).toList())
                .as(query.text())
                .isEqualTo(
                        expected.stream()
                                .map(this::getSortValue)
                                .sorted()
                                .skip(2)
                                .limit(5)
                                .toList());
    }

    private Document getDocument(String key) {
        return Objects.requireNonNull(model.get(key)).document();
    }

    private int getSortValue(String key) {
        return getDocument(key).numbers().stream().findFirst().orElse(Integer.MAX_VALUE);
    }

    private void writeKeys(int round, int count, boolean mostlyDeletes) {
        clock.advanceMillis(1_000);
        model.values().removeIf(entry -> entry.expirationRound() <= round);
        client.run("MULTI");
        int commandCount = 0;
        for (int i = 0; i < count; i++) {
            commandCount +=
                    writeKey(
                            "key" + random.nextInt(KEY_COUNT),
                            round,
                            mostlyDeletes && random.nextInt(10) > 0 ? 0 : random.nextInt(10));
        }
        for (int i = 0; i < commandCount; i++) {
            client.expect("QUEUED");
        }
        assertThat(client.call("EXEC").items()).noneMatch(Frame::isError);
    }

    /** Returns the number of commands that it has sent. */
    private int writeKey(String key, int round, int action) {
        Entry entry = model.remove(key);
        if (action == 0) {
            client.send("DEL", key);
        } else if (action == 1 && entry != null) {
            String target = "key" + random.nextInt(KEY_COUNT);
            client.send("RENAME", key, target);
            model.put(target, entry);
        } else if (action == 2 && entry != null) {
            client.send("PEXPIRE", key, 1_500);
            model.put(key, new Entry(entry.document(), round + 2));
        } else {
            Document document = generator.createDocument(isJson ? 3 : 1);
            model.put(key, new Entry(document, Integer.MAX_VALUE));
            return (isJson ? sendJson(key, document) : sendHash(key, document)) + sendPersist(key);
        }
        return 1;
    }

    private int sendPersist(String key) {
        client.send("PERSIST", key);
        return 1;
    }

    private int sendHash(String key, Document document) {
        client.send(
                "HSET",
                key,
                "title",
                String.join(" ", document.title()),
                "body",
                String.join(", the ", document.body()),
                "at",
                document.longitude() + "," + document.latitude());
        sendHashField(key, "tags", String.join(" , ", document.tags()));
        sendHashField(
                key,
                "n",
                document.numbers().isEmpty() ? "" : document.numbers().getFirst().toString());
        return 3;
    }

    private void sendHashField(String key, String field, String value) {
        var _ =
                value.isEmpty()
                        ? client.send("HDEL", key, field)
                        : client.send("HSET", key, field, value);
    }

    private int sendJson(String key, Document document) {
        String tags =
                document.tags().isEmpty()
                        ? ""
                        : document.tags().stream()
                                .collect(Collectors.joining("\",\"", "\"tags\":[\"", "\"],"));
        client.send(
                "JSON.SET",
                key,
                "$",
                "{%s\"title\":\"%s\",\"body\":[\"%s\"],\"n\":%s,\"at\":\"%s %s\"}"
                        .formatted(
                                tags,
                                String.join(" ", document.title()),
                                String.join("-", document.body()),
                                document.numbers(),
                                document.longitude(),
                                document.latitude()));
        return 1;
    }
}

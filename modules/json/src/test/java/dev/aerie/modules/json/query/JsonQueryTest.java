package dev.aerie.modules.json.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Reads documents as an index does: in a keyspace observer. */
final class JsonQueryTest {
    /** Returns what {@code reader} returns for {@code text}, once that is stored. */
    private static Object read(String text, Function<Value, Object> reader) {
        List<Object> results = new CopyOnWriteArrayList<>();
        var observer =
                new KeyspaceObserver() {
                    @Override
                    public void onKeyChanged(int database, Value value, Cause cause) {
                        results.add(reader.apply(value));
                    }

                    @Override
                    public void onFlush(int database) {}

                    @Override
                    public void onSwap(int firstDatabase, int secondDatabase) {}
                };
        CommandModule module =
                registrar ->
                        registrar.observeKeyspace(
                                registrar.addDatasetLocal(() -> observer, discarded -> {}),
                                JsonDocuments.TYPE::equals);
        try (var server = TestServer.start(new ManualClock(), List.of(module))) {
            server.connect().send("JSON.SET doc $", text).expectOk();
        }
        assertThat(results).hasSize(1);
        return results.getFirst();
    }

    @Test
    void matchesGiveTheirKindsAndValues() {
        Object values =
                read(
                        "{\"a\":[\"x\\n\",2,2.5,true,{\"b\":null}]}",
                        document -> {
                            List<JsonMatch> matches =
                                    JsonQuery.compile("$.a[*]").evaluate(document);
                            JsonMatch array =
                                    JsonQuery.compile("$")
                                            .evaluate(document)
                                            .getFirst()
                                            .getMembers()
                                            .firstEntry()
                                            .getValue();
                            return List.of(
                                    matches.get(0).getString().toString(),
                                    matches.get(1).getLong(),
                                    matches.get(2).getDouble(),
                                    matches.get(3).getBoolean(),
                                    matches.get(4).getKind(),
                                    array.getElements().getLast().toJson().toString(),
                                    JsonMatch.toJsonArray(matches.subList(1, 3)).toString());
                        });

        assertThat(values)
                .isEqualTo(
                        List.of(
                                "x\n",
                                2L,
                                2.5,
                                true,
                                JsonMatch.Kind.OBJECT,
                                "{\"b\":null}",
                                "[2,2.5]"));
    }

    @Test
    void aLongArrayOfNumbersIsReadAtOnce() {
        double[] expected = IntStream.range(0, 1000).mapToDouble(i -> i / 7.0).toArray();
        var actual = new double[expected.length];

        Object outcomes =
                read(
                        "[" + Arrays.toString(expected) + "]",
                        document -> {
                            JsonMatch vector =
                                    JsonQuery.compile("[0]").evaluate(document).getFirst();
                            return List.of(
                                    vector.readDoubles(actual),
                                    vector.readDoubles(new double[999]),
                                    JsonQuery.compile("$")
                                            .evaluate(document)
                                            .getFirst()
                                            .readDoubles(new double[1]));
                        });

        assertThat(outcomes).isEqualTo(List.of(true, false, false));
        assertThat(actual).isEqualTo(expected);
    }

    @Test
    void aPathIsSingleValuedIfItHasOnlyNamesAndIndexes() {
        assertThat(JsonQuery.compile("$.a[ 'b' ][-1]").isSingleValued()).isTrue();
        assertThat(JsonQuery.compile("$.a[0,1]").isSingleValued()).isFalse();
        assertThatThrownBy(() -> JsonQuery.compile("$.a + 1")).isInstanceOf(CommandException.class);
    }
}

package dev.aerie.modules.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Applies random edits to a document and to a model of it. The values are sized so that containers
 * and strings keep crossing the limits of inline values and of leaves.
 */
final class RandomEditTest extends ServerTest {
    /** An array, or with {@code names} an object. Any other value is modelled by its JSON text. */
    private record Container(@Nullable List<String> names, List<Object> values) {
        @Override
        public String toString() {
            return IntStream.range(0, values.size())
                    .mapToObj(
                            i -> (names == null ? "" : '"' + names.get(i) + "\":") + values.get(i))
                    .collect(
                            Collectors.joining(
                                    ",", names == null ? "[" : "{", names == null ? "]" : "}"));
        }

        String getStep(int index) {
            return names == null ? "[" + index + "]" : "['" + names.get(index) + "']";
        }

        void remove(int index) {
            if (names != null) {
                Collections.swap(values, index, values.size() - 1);
                Collections.swap(names, index, names.size() - 1);
                names.removeLast();
            }
            values.remove(names == null ? index : values.size() - 1);
        }
    }

    private Random random = new Random(0);
    private int nameCount;

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theDocumentEqualsItsModel(int seed) {
        random = new Random(seed);
        var root =
                new Container(
                        new ArrayList<>(List.of("kept", "data")),
                        new ArrayList<>(List.of("1", createContainer(3, 400))));
        client.send("JSON.SET doc $", root.toString()).expectOk();
        for (int i = 1; i <= 1500; i++) {
            editWithin((Container) root.values.getLast(), "$.data");
            if (i % 100 == 0) {
                client.send("JSON.GET doc").expect(root.toString());
            }
            if (i % 700 == 0) {
                client.run("DEBUG RELOAD");
            }
        }

        client.send("JSON.DEL doc $.data").expect(1);
        assertThat(client.call("MEMORY USAGE doc").asLong())
                .as("bytes after all blocks are freed")
                .isLessThan(100);
    }

    private void editWithin(Container container, String path) {
        int size = container.values.size();
        int index = random.nextInt(Math.max(size, 1));
        Object child = size == 0 ? null : container.values.get(index);
        String childPath = size == 0 ? path : path + container.getStep(index);
        if (child instanceof Container nested && random.nextInt(4) > 0) {
            editWithin(nested, childPath);
            return;
        }
        switch (size == 0 ? 0 : random.nextInt(8)) {
            case 0, 1, 2 -> add(container, path);
            case 3 -> {
                container.values.set(index, createValue(2));
                client.send("JSON.SET doc", childPath, container.values.get(index).toString())
                        .expectOk();
            }
            case 4, 5 -> {
                client.send("JSON.GET doc", childPath).expect("[" + child + "]");
                client.send("JSON.DEL doc", childPath).expect(1);
                container.remove(index);
            }
            default -> {
                if (child instanceof String text && text.startsWith("\"")) {
                    String suffix = createString();
                    container.values.set(
                            index, text.substring(0, text.length() - 1) + suffix.substring(1));
                    assertThat(client.call("JSON.STRAPPEND doc", childPath, suffix).isError())
                            .isFalse();
                } else if (container.names == null) {
                    removeElements(container.values, index, path);
                }
            }
        }
    }

    private void add(Container container, String path) {
        for (int count = random.nextInt(20) == 0 ? 150 : 1; count > 0; count--) {
            Object value = createValue(count > 1 ? 0 : 2);
            int index =
                    container.names == null
                            ? random.nextInt(container.values.size() + 1)
                            : container.values.size();
            container.values.add(index, value);
            if (container.names == null) {
                client.send("JSON.ARRINSERT doc", path, index, value.toString())
                        .expectArray(container.values.size());
            } else {
                container.names.add(createName());
                client.send("JSON.SET doc", path + container.getStep(index), value.toString())
                        .expectOk();
            }
        }
    }

    private void removeElements(List<Object> elements, int index, String path) {
        switch (random.nextInt(30)) {
            case 0 -> {
                int last = random.nextInt(index / 4, elements.size());
                elements.subList(last + 1, elements.size()).clear();
                elements.subList(0, index / 4).clear();
                client.send("JSON.ARRTRIM doc", path, index / 4, last).expectArray(elements.size());
            }
            case 1 -> {
                int count = Math.ceilDiv(elements.size() - index, 3);
                IntStream.range(0, count).forEach(i -> elements.remove(index + 2 * i));
                client.send("JSON.DEL doc", path + "[" + index + "::3]").expect(count);
            }
            default ->
                    client.send("JSON.ARRPOP doc", path, index)
                            .expectArray(elements.remove(index).toString());
        }
    }

    private Object createValue(int depth) {
        return switch (random.nextInt(depth > 0 ? 9 : 6)) {
            case 0 ->
                    List.of("null", "true", "false", "18446744073709551615", "0.30000000000000004")
                            .get(random.nextInt(5));
            case 1, 2 -> String.valueOf(random.nextLong() >> random.nextInt(64));
            case 3 -> random.nextInt(1000) + "." + random.nextInt(1, 10);
            case 4, 5 -> createString();
            default ->
                    createContainer(
                            depth,
                            random.nextInt(40) == 0 ? random.nextInt(300) : random.nextInt(6));
        };
    }

    private Container createContainer(int depth, int size) {
        List<String> names =
                random.nextBoolean()
                        ? null
                        : new ArrayList<>(Stream.generate(this::createName).limit(size).toList());
        return new Container(
                names,
                new ArrayList<>(
                        Stream.generate(() -> createValue(depth - 1)).limit(size).toList()));
    }

    private String createName() {
        return "n".repeat(random.nextInt(200) == 0 ? random.nextInt(2500) : 1) + nameCount++;
    }

    private String createString() {
        int length =
                random.nextInt(300) == 0
                        ? random.nextInt(20_000)
                        : random.nextInt(random.nextInt(20) == 0 ? 2500 : 40);
        return '"' + "s".repeat(length) + (random.nextInt(5) == 0 ? "\\n\\\"" : "") + '"';
    }
}

package dev.aerie.bench.data;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static java.util.stream.Collectors.joining;

import dev.aerie.bench.server.ServerSpec;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** JSON documents. The peer that has their commands is Valkey with valkey-json. */
public final class JsonData {
    public static final String MODULE_FLAG = ServerSpec.createModuleFlag("valkey", "libjson.so");

    private JsonData() {}

    /** Returns a record of about 200 bytes. */
    public static String generateUser(int index) {
        return """
        {"id":%1$d,"name":"%2$s","email":"user%1$d@example.com","active":%3$b,"score":%4$d.%5$d,\
        "tags":["customer","region-%5$d"],\
        "address":{"street":"%4$d Main Street","city":"%6$s","zip":"%7$05d"}}\
        """
                .formatted(
                        index,
                        generateName(index),
                        index % 3 == 0,
                        index % 1000,
                        1 + index % 9,
                        generateName(index + 1),
                        index % 99_991);
    }

    /** Returns 8 to 16 characters, so that most writes change a value's size. */
    public static String generateName(int seed) {
        return DataStrings.generateValue(seed, 8 + seed % 9);
    }

    /** Returns a document with {@code userCount} records in the array {@code users}. */
    public static String generateUserArray(int userCount) {
        return "{\"users\":[" + join(userCount, JsonData::generateUser) + "]}";
    }

    /** Returns an object with {@code userCount} records, named from {@code user0} on. */
    public static String generateUserObject(int userCount) {
        return "{" + join(userCount, index -> "\"user" + index + "\":" + generateUser(index)) + "}";
    }

    /** Stores the text that {@code document} returns for each key's index. */
    public static DataGenerator createGenerator(IntFunction<String> document) {
        return DataGenerator.perItem(
                (out, index) -> out.add("JSON.SET", formatKey(index), "$", document.apply(index)));
    }

    private static String join(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(","));
    }
}

package dev.aerie.redis.commands.sort;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.UPDATE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.KeySpec.Unknown;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.StoreResults;
import java.util.List;
import java.util.Objects;

/** SORT and SORT_RO. */
public final class SortFamily {
    private static final String SYNTAX =
            "key [BY pattern:pattern] [LIMIT offset:integer count:integer]"
                    + " [GET pattern:pattern]... [ASC|DESC] [ALPHA]";
    private static final KeyEvent SORTSTORE = KeyEvent.list("sortstore");

    private SortFamily() {}

    public static void install(Registrar registrar) {
        registrar.add(
                declareSort("sort", "1.0.0")
                        .summary(
                                "Sorts the elements of a list, set or sorted set, and returns or stores them.")
                        .syntax(SYNTAX + " [STORE destination:key]")
                        .flags(WRITE, DENYOOM)
                        .keys(KeySpec.of(new Unknown(), new Unknown(), OW, UPDATE))
                        .keyFinder(SortOptions::findKeys)
                        .handler((call, db, reply) -> sort(call, db, reply, true)),
                declareSort("sort_ro", "7.0.0")
                        .summary(
                                "Sorts the elements of a list, set or sorted set, and returns them.")
                        .syntax(SYNTAX)
                        .flags(READONLY)
                        .handler((call, db, reply) -> sort(call, db, reply, false)));
    }

    private static CommandBuilder declareSort(String name, String since) {
        return Command.named(name)
                .arity(-2)
                .since(since)
                .group("generic")
                .complexity("O(N log N) for N elements")
                .acl(Category.SET, Category.SORTEDSET, Category.LIST, Category.DANGEROUS)
                .key(1, RO, ACCESS)
                .keys(KeySpec.of(new Unknown(), new Unknown(), RO, ACCESS));
    }

    private static void sort(Call call, Db db, Reply reply, boolean mayStore) {
        var options = new SortOptions(call, db, mayStore);
        List<Bytes> elements =
                new Sorter(db, options).selectElements(call.arg(1), !call.canBlock());
        Bytes destination = options.destination();
        if (destination != null) {
            reply.integer(storeResult(db, elements, options.getPatterns(), destination));
            return;
        }
        reply.array((long) elements.size() * options.getPatterns().size());
        for (Bytes element : elements) {
            for (KeyPattern output : options.getPatterns()) {
                Bytes value = output.lookUp(db, element);
                if (value == null) {
                    reply.nullValue();
                } else {
                    reply.bulk(value);
                }
            }
        }
    }

    private static long storeResult(
            Db db, List<Bytes> elements, List<KeyPattern> outputs, Bytes key) {
        try (var result = db.scratch(Type.LIST)) {
            for (Bytes element : elements) {
                for (KeyPattern output : outputs) {
                    result.push(
                            End.RIGHT,
                            Objects.requireNonNullElse(output.lookUp(db, element), Bytes.EMPTY));
                }
            }
            long size = result.size();
            StoreResults.store(db, result, key, SORTSTORE);
            return size;
        }
    }
}

package dev.aerie.redis.cluster.migrate;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.cluster.node.SlotKeys;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.processor.RejectionErrors;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * MIGRATE. The server blocks on the target, so that no client sees a key on both servers or on
 * neither. A key is deleted here only after the target has acknowledged its RESTORE.
 */
public final class MigrateCommand {
    private static final int DEFAULT_TIMEOUT_MILLIS = 1_000;

    /** The keys that the target has acknowledged, and the first error. */
    private static final class MigrateResult {
        private final List<Bytes> moved = new ArrayList<>();
        private @Nullable String error;

        /** Records {@code targetError} if it is the first. Returns whether the reply was OK. */
        boolean recordReply(@Nullable String targetError) {
            if (error == null && targetError != null) {
                error = "ERR Target instance replied with error: " + targetError;
            }
            return targetError == null;
        }
    }

    private final MigrateConnectionCache destinations;
    private final DumpPayloads payloads;

    public MigrateCommand(MigrateConnectionCache destinations, DumpPayloads payloads) {
        this.destinations = destinations;
        this.payloads = payloads;
    }

    public void register(CommandTable commands) {
        commands.add(
                Command.named("migrate")
                        .arity(-6)
                        .since("2.6.0")
                        .summary("Moves or copies keys to another server.")
                        .syntax(
                                "host port:integer (key|'') destination-db:integer timeout:integer [COPY] [REPLACE] [AUTH password|AUTH2 username password] [KEYS key...]")
                        .flags(Flag.WRITE)
                        .acl(Category.KEYSPACE, Category.DANGEROUS)
                        .key(3, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.DELETE)
                        .keys(
                                KeySpec.of(
                                        new KeySpec.AfterKeyword("KEYS", -2),
                                        new KeySpec.Range(-1, 1, 0),
                                        KeyFlag.RW,
                                        KeyFlag.ACCESS,
                                        KeyFlag.DELETE,
                                        KeyFlag.INCOMPLETE))
                        .keyFinder(MigrateOptions::findKeys)
                        .tips("nondeterministic_output")
                        .notifies(KeyEvent.DEL)
                        .handler(this::migrate),
                InternalFlag.MIGRATES_KEYS);
    }

    private void migrate(Call call, Db db, Reply reply) {
        MigrateOptions options = MigrateOptions.of(call, Client.of(call)::redact);
        long requestedTimeoutMillis = call.asLong(5);
        long database = call.asLong(4);
        List<Bytes> keys =
                IntStream.range(options.keysFrom(), options.keysTo())
                        .mapToObj(call::arg)
                        .distinct()
                        .filter(key -> exists(db, key))
                        .toList();
        if (keys.isEmpty()) {
            reply.status("NOKEY");
            return;
        }
        var endpoint =
                new MigrateConnectionCache.Endpoint(
                        call.arg(1).toString(),
                        Longs.parse(call.arg(2)),
                        options.credentials().stream().map(Bytes::copy).toList());
        int timeoutMillis =
                requestedTimeoutMillis <= 0
                        ? DEFAULT_TIMEOUT_MILLIS
                        : (int) Math.min(requestedTimeoutMillis, Integer.MAX_VALUE);
        var result = new MigrateResult();
        String ioError =
                destinations.runExchange(
                        endpoint,
                        timeoutMillis,
                        destination -> {
                            if (result.recordReply(destination.authenticate(options.credentials()))
                                    && result.recordReply(destination.select(database))) {
                                transfer(keys, db, options, destination, result);
                            }
                        });
        if (!options.copies()) {
            SlotKeys.deleteAndPropagate(result.moved, call, db);
        }
        // Not thrown, since the keys that have moved must still be propagated.
        String error = result.error != null ? result.error : ioError;
        if (error == null) {
            reply.ok();
        } else {
            reply.error(error);
        }
    }

    private static boolean exists(Db db, Bytes key) {
        try (Value value = db.forRead(key, Type.ANY)) {
            return value.exists();
        }
    }

    private void transfer(
            List<Bytes> keys,
            Db db,
            MigrateOptions options,
            MigrateConnection destination,
            MigrateResult result)
            throws IOException {
        Bytes restore = Bytes.of(db.isClustered() ? "RESTORE-ASKING" : "RESTORE");
        List<Bytes> sent = new ArrayList<>();
        for (Bytes key : keys) {
            try (Value value = db.peek(key)) {
                long ttl =
                        value.deadline() == Value.NO_DEADLINE
                                ? 0
                                : Math.max(1, value.deadline() - db.now());
                List<ByteSource> arguments =
                        new ArrayList<>(List.of(restore, key, Bytes.of(ttl), payloads.dump(value)));
                if (options.replaces()) {
                    arguments.add(Bytes.of("REPLACE"));
                }
                destination.send(arguments);
                sent.add(key);
            } catch (OutOfMemoryError _) {
                // The replies for the keys that have been sent must still be read.
                result.error = RejectionErrors.OVER_BUDGET;
                break;
            }
        }
        for (Bytes key : sent) {
            if (result.recordReply(destination.receive())) {
                result.moved.add(key);
            }
        }
    }
}

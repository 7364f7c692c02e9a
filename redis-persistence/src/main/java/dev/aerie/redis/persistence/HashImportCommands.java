package dev.aerie.redis.persistence;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.ScriptContext;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.store.spi.HashTemplates;
import dev.aerie.redis.store.spi.HashTemplates.Fieldset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * HIMPORT, which writes hashes that share a template. Replicas do not have a client's fieldsets, so
 * each hash is propagated as RESTORE.
 */
final class HashImportCommands {
    private static final int FIRST_VALUE = 4;

    /** The heap bytes of a fieldset's objects and map entry, without its name and its order. */
    private static final int FIELDSET_OVERHEAD_BYTES = 160;

    private static final class Session {
        final Map<Bytes, Fieldset> fieldsets = new HashMap<>();
    }

    private final HashTemplates templates;
    private final DumpPayloads payloads;
    private final Client.Slot<Session> sessionSlot;

    HashImportCommands(HashTemplates templates, DumpPayloads payloads, ClientRegistry clients) {
        this.templates = templates;
        this.payloads = payloads;
        sessionSlot = clients.createSlot(Session.class);
        clients.onReset(this::discardAll);
    }

    void register(CommandTable commands, InfoRegistry info) {
        info.section(
                "stats",
                fields ->
                        fields.add("hash_templates", templates.templateCount())
                                .add("hash_template_keys", templates.keyCount()));
        commands.add(
                declareCommand("himport", -2)
                        .summary("Writes hashes that share their field names.")
                        .container(),
                declareFieldsetCommand("prepare", -4)
                        .summary("Names a list of fields for this connection's HIMPORT SET.")
                        .syntax("fieldset-name field...")
                        .complexity("O(N*log(N)) for N fields")
                        .flags(Flag.DENYOOM)
                        .handler(this::prepare),
                declareCommand("himport|set", -5)
                        .summary("Overwrites a hash with one value for each field of a fieldset.")
                        .syntax("key fieldset-name value...")
                        .complexity("O(N) for N fields")
                        .flags(Flag.WRITE, Flag.DENYOOM)
                        .key(2, KeyFlag.OW, KeyFlag.UPDATE)
                        .notifies(KeyEvent.hash("hset"))
                        .handler(this::set),
                declareFieldsetCommand("discard", 3)
                        .summary("Deletes one of this connection's fieldsets.")
                        .syntax("fieldset-name")
                        .complexity("O(1)")
                        .handler((call, _, reply) ->
                                reply.oneIf(discard(Client.of(call), call.arg(2)))),
                declareFieldsetCommand("discardall", 2)
                        .summary(
                                "Deletes all of this connection's fieldsets, and returns their number.")
                        .complexity("O(N) for N fieldsets")
                        .handler((call, _, reply) -> reply.integer(discardAll(Client.of(call)))));
    }

    private static CommandBuilder declareCommand(String name, int arity) {
        return Command.named(name).arity(arity).since("8.10.0").acl(Category.HASH);
    }

    private static CommandBuilder declareFieldsetCommand(String name, int arity) {
        return declareCommand("himport|" + name, arity).tips("request_policy:all_shards");
    }

    private void prepare(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        Bytes name = call.arg(2).copy();
        Fieldset fieldset =
                templates.prepare(IntStream.range(3, call.count()).mapToObj(call::arg).toList());
        discard(client, name);
        getOrCreateSession(client, ((Invocation) call).script()).fieldsets.put(name, fieldset);
        client.chargeBytes(getHeapBytes(name, fieldset));
        reply.ok();
    }

    private Session getOrCreateSession(Client client, @Nullable ScriptContext script) {
        Session session = client.get(sessionSlot);
        if (session == null) {
            session = new Session();
            client.put(sessionSlot, session);
            if (script != null) { // all scripts share one client
                script.onEnd(() -> discardAll(client));
            }
        }
        return session;
    }

    private void set(Call call, Db db, Reply reply) {
        try (var hash = db.forWrite(call.arg(2), Type.HASH)) {
            Session session = Client.of(call).get(sessionSlot);
            Fieldset fieldset = session == null ? null : session.fieldsets.get(call.arg(3));
            if (fieldset == null) {
                throw Errors.of("no such fieldset");
            }
            if (fieldset.fieldCount() != call.count() - FIRST_VALUE) {
                throw Errors.of("value count does not match fieldset field count");
            }
            if (fieldset.tryWrite(hash, call, FIRST_VALUE)) {
                Effect restore = call.propagate("RESTORE");
                if (restore != Propagation.DISCARDED_EFFECT) {
                    restore.add(hash.key()).add(0).add(payloads.dumpSmall(hash)).add("REPLACE");
                }
            } else {
                writePlainHash(hash, fieldset.getNames(), call);
            }
        }
        reply.ok();
    }

    /** Writes a hash that is too large for a template. Its payload could be too large too. */
    private static void writePlainHash(HashValue hash, List<Bytes> names, Call call) {
        hash.delete();
        call.propagateDeletion(hash.key());
        Effect hset = call.propagate("HSET").add(hash.key());
        for (int i = 0; i < names.size(); i++) {
            hash.putFirstOf(
                    names.size() - i, names.get(i), call.arg(FIRST_VALUE + i), Value.NO_DEADLINE);
            hash.addSubkey(names.get(i));
            hset.add(names.get(i)).add(call.arg(FIRST_VALUE + i));
        }
    }

    private boolean discard(Client client, Bytes name) {
        Session session = client.get(sessionSlot);
        Fieldset fieldset = session == null ? null : session.fieldsets.remove(name);
        if (fieldset != null) {
            release(client, name, fieldset);
        }
        return fieldset != null;
    }

    private int discardAll(Client client) {
        Session session = client.get(sessionSlot);
        if (session == null) {
            return 0;
        }
        client.put(sessionSlot, null);
        session.fieldsets.forEach((name, fieldset) -> release(client, name, fieldset));
        return session.fieldsets.size();
    }

    private static void release(Client client, Bytes name, Fieldset fieldset) {
        client.chargeBytes(-getHeapBytes(name, fieldset));
        fieldset.close();
    }

    private static long getHeapBytes(Bytes name, Fieldset fieldset) {
        return FIELDSET_OVERHEAD_BYTES
                + name.length()
                + (long) fieldset.fieldCount() * Integer.BYTES;
    }
}

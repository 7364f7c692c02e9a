package dev.aerie.redis.persistence;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.load.RdbVersionCheck;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbException;

/** DUMP and RESTORE. */
final class DumpCommands {
    private static final int PAYLOAD = 3;

    /** The options of RESTORE. {@code idleSeconds} and {@code frequency} are -1 unless given. */
    private record Options(boolean replaces, boolean absolute, long idleSeconds, int frequency) {
        static Options parse(Call call) {
            boolean replaces = false;
            boolean absolute = false;
            long idleSeconds = -1;
            long frequency = -1;
            for (int i = PAYLOAD + 1; i < call.count(); i++) {
                boolean hasNumber = i + 1 < call.count();
                if (call.is(i, "REPLACE")) {
                    replaces = true;
                } else if (call.is(i, "ABSTTL")) {
                    absolute = true;
                } else if (call.is(i, "IDLETIME") && hasNumber && frequency < 0) {
                    idleSeconds =
                            requireInRange(
                                    call.asLong(++i),
                                    Long.MAX_VALUE,
                                    "Invalid IDLETIME value, must be >= 0");
                } else if (call.is(i, "FREQ") && hasNumber && idleSeconds < 0) {
                    frequency =
                            requireInRange(
                                    call.asLong(++i),
                                    255,
                                    "Invalid FREQ value, must be >= 0 and <= 255");
                } else {
                    throw Errors.syntax();
                }
            }
            return new Options(replaces, absolute, idleSeconds, (int) frequency);
        }
    }

    private enum Sanitize {
        NO,
        YES,
        CLIENTS
    }

    private final RdbVersionCheck versionCheck;
    private final Log log;
    private final Store store;
    private final DumpPayloads payloads;

    private final Counter sanitizations;

    DumpCommands(
            DumpPayloads payloads,
            RdbVersionCheck versionCheck,
            Store store,
            Settings settings,
            InfoRegistry info,
            Log log) {
        this.versionCheck = versionCheck;
        this.log = log;
        this.store = store;
        this.payloads = payloads;

        sanitizations = info.counter("stats", "dump_payload_sanitizations");
        Setting.ofChoice("sanitize-dump-payload", Sanitize.NO)
                .summary("Has no effect: every payload and file is always checked in full.")
                .declareIn(settings);
    }

    void register(CommandTable commands, DebugSubcommands debug) {
        debug.addObjectField(value -> "serializedlength:" + payloads.getSerializedLength(value));
        debug.add(
                "SET-SKIP-CHECKSUM-VALIDATION <0|1>",
                3,
                "Accepts DUMP payloads whatever their checksum is.",
                (call, _, reply) -> {
                    versionCheck.setSkipsChecksum(call.asLong(2) != 0);
                    reply.ok();
                });
        commands.add(
                Command.named("dump")
                        .arity(2)
                        .since("2.6.0")
                        .summary("Returns the value of a key, serialized for RESTORE.")
                        .syntax("key")
                        .flags(Flag.READONLY)
                        .acl(Category.KEYSPACE)
                        .key(1, KeyFlag.RO, KeyFlag.ACCESS)
                        .tips("nondeterministic_output")
                        .handler(this::dump),
                declareRestore("restore")
                        .since("2.6.0")
                        .summary("Creates a key from a DUMP payload.")
                        .handler(this::restore),
                declareRestore("restore-asking")
                        .since("3.0.0")
                        .group("server")
                        .summary(
                                "Creates a key from a DUMP payload in a slot that is being imported.")
                        .flags(Flag.ASKING)
                        .handler(this::restore));
    }

    private static CommandBuilder declareRestore(String name) {
        return Command.named(name)
                .arity(-4)
                .syntax(
                        "key ttl:integer serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds:integer] [FREQ frequency:integer]")
                .flags(Flag.WRITE, Flag.DENYOOM)
                .acl(Category.KEYSPACE, Category.DANGEROUS)
                .key(1, KeyFlag.OW, KeyFlag.UPDATE)
                .notifies(KeyEvent.generic("restore"));
    }

    private static long requireInRange(long number, long max, String errorMessage) {
        if (number < 0 || number > max) {
            throw Errors.of(errorMessage);
        }
        return number;
    }

    private void dump(Call call, Db db, Reply reply) {
        try (var value = db.forRead(call.arg(1), Type.ANY)) {
            if (value.exists()) {
                reply.bulk(payloads.dump(value));
            } else {
                reply.nullValue();
            }
        }
    }

    private void restore(Call call, Db db, Reply reply) {
        Options options = Options.parse(call);
        try (var target = db.forOverwrite(call.arg(1), Type.ANY)) {
            if (target.exists() && !options.replaces()) {
                throw new CommandException("BUSYKEY Target key name already exists.");
            }
            long ttl =
                    requireInRange(
                            call.asLong(2), Long.MAX_VALUE, "Invalid TTL value, must be >= 0");
            if (!options.absolute() && ttl > Long.MAX_VALUE - db.now()) {
                throw Errors.of("invalid expire time in '" + call.command().name() + "' command");
            }
            long expirationTime = options.absolute() ? ttl : ttl + db.now();
            try (Value restored = decodePayload(call.arg(PAYLOAD), db)) {
                if (ttl != 0 && db.hasPassed(expirationTime)) {
                    if (target.delete()) {
                        target.announce(KeyEvent.DEL);
                        call.propagateDeletion(call.arg(1));
                    }
                    call.countExpiredKey();
                } else {
                    restored.setDeadline(ttl == 0 ? NO_DEADLINE : expirationTime);
                    // A payload has no flag, and the key keeps its own.
                    if (Store.isNoEvict(target)) {
                        Store.setNoEvict(restored, true);
                    }
                    target.delete();
                    restored.moveTo(target);
                    store.restoreAccessStats(target, options.idleSeconds(), options.frequency());
                    if (ttl != 0 && !options.absolute()) {
                        call.propagate("RESTORE")
                                .add(call.arg(1))
                                .add(expirationTime)
                                .add(call, PAYLOAD, call.count())
                                .add("ABSTTL");
                    }
                }
            }
        }
        reply.ok();
    }

    private Value decodePayload(Bytes payload, Db db) {
        if (!versionCheck.accepts(payload)) {
            throw Errors.of("DUMP payload version or checksum are wrong");
        }
        sanitizations.increment();
        try {
            return payloads.restore(payload, db);
        } catch (RdbException e) {
            log.verbose(
                    "RESTORE rejected a payload: " + log.userData(String.valueOf(e.getMessage())));
            throw Errors.of(
                    e.isUnsupportedData()
                            ? "Bad data format: " + e.getMessage()
                            : "Bad data format");
        }
    }
}

package dev.aerie.redis.commands.bitmap;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.KeyFlag.VARIABLE_FLAGS;
import static dev.aerie.redis.commands.bitmap.BitmapFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.KeyFlags;
import java.util.ArrayList;
import java.util.List;

/** BITFIELD and BITFIELD_RO. All operations are parsed and validated before the first one runs. */
final class BitfieldCommands {
    private enum Action {
        GET,
        SET,
        INCRBY
    }

    private enum Overflow {
        WRAP,
        SAT,
        FAIL
    }

    private record Operation(Action action, Bitfield field, long operand, Overflow overflow) {}

    private static final Action[] ACTIONS = Action.values();
    private static final String FIELD_SYNTAX = "encoding offset:integer";
    private static final String COMPLEXITY = "O(N) for N operations";

    private final BitmapKeys keys;

    BitfieldCommands(BitmapKeys keys) {
        this.keys = keys;
    }

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("bitfield", -2, "3.2.0")
                        .summary(
                                "Gets, sets and increments integers of any bit width and offset in a bitmap.")
                        .syntax(
                                "key [GET "
                                        + FIELD_SYNTAX
                                        + "|[OVERFLOW (WRAP|SAT|FAIL)] (SET "
                                        + FIELD_SYNTAX
                                        + " value:integer|INCRBY "
                                        + FIELD_SYNTAX
                                        + " increment:integer)]...")
                        .complexity(COMPLEXITY)
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, ACCESS, UPDATE, VARIABLE_FLAGS)
                        .keyFinder(BitfieldCommands::findKey)
                        .notifies(BitmapKeys.SETBIT)
                        .handler(this::bitfield),
                declareCommand("bitfield_ro", -2, "6.0.0")
                        .summary("Returns integers of any bit width and offset from a bitmap.")
                        .syntax("key [GET " + FIELD_SYNTAX + "]...")
                        .complexity(COMPLEXITY)
                        .flags(READONLY, FAST)
                        .key(1, RO, ACCESS)
                        .handler(this::bitfield));
    }

    /** The key is read-only if all operations are well-formed GETs. */
    private static boolean findKey(Args args, KeyFinder.Found found) {
        int i = 2;
        while (args.is(i, "GET") || args.is(i, "OVERFLOW")) {
            i += args.is(i, "GET") ? 3 : 2;
        }
        found.key(1, i == args.count() ? KeyFlags.READS : KeyFlags.READS_AND_UPDATES);
        return true;
    }

    private void bitfield(Call call, Db db, Reply reply) {
        List<Operation> operations = parseOperations(call, db);
        long writtenBytes = 0;
        for (Operation operation : operations) {
            if (operation.action() != Action.GET) {
                writtenBytes = Math.max(writtenBytes, operation.field().getEndByteOffset());
            }
        }
        if (writtenBytes == 0) {
            try (var value = db.forRead(call.arg(1), Type.ANY)) {
                executeOperations(operations, keys.getBits(value), reply);
            }
            return;
        }
        if (call.command().has(READONLY)) {
            throw Errors.of("BITFIELD_RO only supports the GET subcommand");
        }
        if (writtenBytes > BitmapValue.MAX_BYTE_LENGTH) {
            throw Errors.of("bit offset is out of range");
        }
        try (var value = BitmapKeys.openForWrite(call, db)) {
            BitSequence bits = keys.prepareWrite(call, value);
            boolean grows = writtenBytes > bits.getByteLength();
            if (grows) {
                bits.growTo(writtenBytes);
            }
            if (executeOperations(operations, bits, reply) || grows) {
                BitmapKeys.announceWrite(value);
            }
        }
    }

    /** Returns whether any bit has changed. */
    private static boolean executeOperations(
            List<Operation> operations, BitSequence bits, Reply reply) {
        reply.array(operations.size());
        boolean hasChanged = false;
        for (Operation operation : operations) {
            hasChanged |= executeOperation(operation, bits, reply);
        }
        return hasChanged;
    }

    private static List<Operation> parseOperations(Call call, Db db) {
        var operations = new ArrayList<Operation>();
        var overflow = Overflow.WRAP;
        for (int i = 2; i < call.count(); ) {
            if (call.is(i, "OVERFLOW") && i + 1 < call.count()) {
                overflow = parseOverflow(call.arg(i + 1));
                i += 2;
                continue;
            }
            Action action = parseAction(call.arg(i));
            int argumentCount = action == Action.GET ? 3 : 4;
            if (i + argumentCount > call.count()) {
                throw Errors.syntax();
            }
            Bitfield field = Bitfield.parse(call, i + 1, db);
            long operand = action == Action.GET ? 0 : call.asLong(i + 3);
            operations.add(new Operation(action, field, operand, overflow));
            i += argumentCount;
        }
        return operations;
    }

    private static Action parseAction(Bytes keyword) {
        for (Action action : ACTIONS) {
            if (keyword.is(action.name())) {
                return action;
            }
        }
        throw Errors.syntax();
    }

    private static Overflow parseOverflow(Bytes keyword) {
        for (Overflow overflow : Overflow.values()) {
            if (keyword.is(overflow.name())) {
                return overflow;
            }
        }
        throw Errors.of("Invalid OVERFLOW type specified");
    }

    private static boolean executeOperation(Operation operation, BitSequence bits, Reply reply) {
        Bitfield field = operation.field();
        long oldValue = field.wrap(bits.getField(field.offset(), field.bits()));
        boolean isSet = operation.action() == Action.SET;
        long base = isSet ? 0 : oldValue;
        long amount = operation.operand();
        long newValue = field.wrap(base + amount);
        boolean fits = newValue == base + amount && (newValue < base) == (amount < 0);
        if (!fits && operation.overflow() == Overflow.FAIL) {
            reply.nullValue();
            return false;
        }
        if (!fits && operation.overflow() == Overflow.SAT) {
            // Redis converts a negative value for an unsigned field to a very large one.
            newValue =
                    amount > 0 || (isSet && !field.signed()) ? field.maxValue() : field.minValue();
        }
        if (newValue != oldValue) {
            bits.setField(field.offset(), field.bits(), newValue);
        }
        reply.integer(isSet ? oldValue : newValue);
        return newValue != oldValue;
    }
}

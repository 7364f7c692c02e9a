package dev.aerie.redis.scripting;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.text.CStrings;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.protocol.RespWriter;
import org.jspecify.annotations.Nullable;

/** Replies with what a script returned or raised. Tables are read without their metamethods. */
final class ResultWriter {
    private static final int MAX_DEPTH = 1000;
    private static final int BYTES_PER_VALUE = 8;
    private static final int FORMAT_LENGTH = 3;

    /** A Lua string as bytes, without a copy. */
    private record Latin1(String text) implements ByteSource {
        @Override
        public int length() {
            return text.length();
        }

        @Override
        @SuppressWarnings("deprecation") // it drops each character's high byte, which is zero
        public void copyTo(int from, byte[] target, int targetOffset, int count) {
            text.getBytes(from, from + count, target, targetOffset);
        }
    }

    private final Invocation call;
    private final RespWriter reply;
    private final boolean scriptUsesResp3;

    /** A table can hold another many times, so a small result can expand to an unbounded reply. */
    private long bytesLeft;

    private boolean failed;

    ResultWriter(Invocation call, boolean scriptUsesResp3, long maxBytes) {
        this.call = call;
        this.scriptUsesResp3 = scriptUsesResp3;
        reply = call.client().reply();
        bytesLeft = maxBytes;
    }

    void writeFailure(LuaError error, Script script) {
        String location =
                error.getChunkName() == null
                        ? ""
                        : " script: "
                                + script.name()
                                + ", on "
                                + error.getChunkName()
                                + ":"
                                + error.getLine()
                                + ".";
        writeError(
                ErrorTables.toErrorReply(error) + location,
                error.getValue() instanceof LuaTable table && ErrorTables.isCounted(table));
    }

    private void writeError(String text, boolean counted) {
        if (counted) {
            reply.uncountedError(text);
        } else {
            reply.error(text);
        }
        if (!failed) {
            failed = true;
            call.entry().getStats().countFailed();
        }
    }

    void write(@Nullable Object value, int depth) {
        charge(BYTES_PER_VALUE);
        if (value instanceof String text) {
            reply.bulk(toByteSource(text));
        } else if (value instanceof Double number) {
            reply.integer(number.longValue());
        } else if (value instanceof LuaTable table) {
            if (depth >= MAX_DEPTH) {
                writeError("ERR reached lua stack limit", false);
            } else if (!writeWrapped(table, depth + 1)) {
                writeList(table, depth + 1);
            }
        } else if (value instanceof Boolean flag && scriptUsesResp3) {
            reply.bool(flag);
        } else if (Boolean.TRUE.equals(value)) {
            reply.integer(1);
        } else {
            reply.nullValue();
        }
    }

    private void charge(long bytes) {
        bytesLeft -= bytes;
        if (bytesLeft < 0) {
            throw Errors.of("the script's reply is larger than script-memory-limit");
        }
    }

    private ByteSource toByteSource(String text) {
        charge(text.length());
        return new Latin1(text);
    }

    private String toLine(String text) {
        charge(text.length());
        return CStrings.truncateAtNul(text);
    }

    /** The list ends at its first nil. */
    private void writeList(LuaTable table, int depth) {
        int length = 0;
        while (table.get(length + 1) != null) {
            length++;
        }
        reply.array(length);
        for (int i = 1; i <= length; i++) {
            write(table.get(i), depth);
        }
    }

    /**
     * Writes {@code table} if it wraps an error, a status or a RESP3 type, and returns whether it
     * does.
     */
    private boolean writeWrapped(LuaTable table, int depth) {
        if (table.get(ErrorTables.MESSAGE) instanceof String text) {
            writeError(
                    ErrorTables.stripTrailingLineBreaks(toLine(text)),
                    ErrorTables.isCounted(table));
        } else if (table.get(LuaReply.STATUS) instanceof String text) {
            reply.status(toLine(text));
        } else if (table.get(LuaReply.DOUBLE) instanceof Double number) {
            reply.number(number);
        } else if (table.get(LuaReply.BIG_NUMBER) instanceof String digits) {
            reply.bigNumber(toByteSource(LuaReply.replaceLineBreaks(digits)));
        } else if (table.get(LuaReply.VERBATIM) instanceof LuaTable parts
                && parts.get(LuaReply.VERBATIM_FORMAT) instanceof String format
                && parts.get(LuaReply.VERBATIM_TEXT) instanceof String text) {
            reply.verbatim(
                    (toLine(format) + " ".repeat(FORMAT_LENGTH)).substring(0, FORMAT_LENGTH),
                    toByteSource(text));
        } else if (table.get(LuaReply.MAP) instanceof LuaTable fields) {
            reply.map(fields.countFields());
            writeFields(fields, true, depth);
        } else if (table.get(LuaReply.SET) instanceof LuaTable fields) {
            reply.set(fields.countFields());
            writeFields(fields, false, depth);
        } else {
            return false;
        }
        return true;
    }

    private void writeFields(LuaTable fields, boolean withValues, int depth) {
        for (int index = fields.next(0); index != LuaTable.END; index = fields.next(index)) {
            write(fields.getKeyAt(index), depth);
            if (withValues) {
                write(fields.getValueAt(index), depth);
            }
        }
    }
}

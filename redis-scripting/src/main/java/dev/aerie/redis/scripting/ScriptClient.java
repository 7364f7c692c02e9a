package dev.aerie.redis.scripting;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.state.LuaState;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.client.ScriptContext;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.memory.MemoryAdmission;
import dev.aerie.redis.core.processor.CommandExecutor;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The client through which the running script calls commands, with its caller's ACL permissions.
 */
final class ScriptClient implements ScriptContext {
    private static final int SCRATCH_BYTES = 4096;

    /** Any call counts as this much allocation, so that a loop of calls is checked often. */
    private static final int BYTES_PER_CALL = 2048;

    private final Client client;
    private final LuaReply reply;
    private final ScriptCallCheck check;
    private final CommandExecutor executor;
    private final Propagation propagation;
    private final MemoryAdmission memory;
    private final Clock clock;

    private final Invocation call;
    private final byte[] scratch = new byte[SCRATCH_BYTES];
    private final List<Runnable> endActions = new ArrayList<>();
    private long frozenMicros;
    private boolean written;
    private boolean redirected;
    private boolean holdsLargeArguments;

    ScriptClient(
            Client client,
            LuaReply reply,
            InvocationFactory invocations,
            ScriptCallCheck check,
            CommandExecutor executor,
            Propagation propagation,
            MemoryAdmission memory,
            Clock clock) {
        this.client = client;
        this.reply = reply;
        this.check = check;
        this.executor = executor;
        this.propagation = propagation;
        this.memory = memory;
        this.clock = clock;

        call = invocations.createForScript(this);
    }

    void begin(Invocation request, Script script, boolean readOnlyCommand) {
        client.selectDatabase(request.client().database());
        reply.setResp3(false);
        written = false;
        frozenMicros = 0;
        check.beginScript(request, script, readOnlyCommand, client);
    }

    @Override
    public void onEnd(Runnable action) {
        endActions.add(action);
    }

    void end() {
        while (!endActions.isEmpty()) {
            endActions.removeLast().run();
        }
        if (redirected) {
            propagateTo(true, true);
        }
        if (holdsLargeArguments) {
            holdsLargeArguments = false;
            call.releaseBuffers();
        }
    }

    @Override
    public Reply reply() {
        return reply;
    }

    @Override
    public void fail(String error) {
        reply.fail(error);
    }

    /** Read when first asked for, and kept within the millisecond that commands see. */
    @Override
    public long unixMicros() {
        if (frozenMicros == 0) {
            frozenMicros = Math.min(clock.unixMicros(), client.database().now() * 1_000 + 999);
        }
        return frozenMicros;
    }

    boolean hasWritten() {
        return written;
    }

    boolean isResp3() {
        return reply.isResp3();
    }

    void setResp3(boolean resp3) {
        reply.setResp3(resp3);
    }

    void propagateTo(boolean file, boolean replicas) {
        redirected = !file || !replicas;
        propagation.enable(PropagationSink.Target.FILE, file);
        propagation.enable(PropagationSink.Target.REPLICAS, replicas);
    }

    /** Runs a command, and returns its reply or, if it {@link #hasFailed}, an error table. */
    @Nullable Object call(LuaState lua, Arguments in) {
        reply.start();
        String bindError = bind(lua, in);
        if (bindError != null) {
            reply.failUncounted("ERR " + bindError);
            return reply.takeResult();
        }
        String error = check.findError(call, written);
        CommandEntry entry = call.entryIfKnown();
        if (error == null) {
            written |= call.entry().has(Flag.WRITE);
            executor.executeNested(call);
        } else {
            reply.fail(error);
            if (entry != null) {
                entry.getStats().countRejected();
            }
        }
        Object result = reply.takeResult();
        lua.reserveMemory(BYTES_PER_CALL + reply.bytes());
        return result;
    }

    boolean hasFailed() {
        return reply.isError();
    }

    /** {@code redis.acl_check_cmd}. */
    boolean isPermitted(LuaState lua, Arguments in) {
        String bindError = bind(lua, in);
        if (bindError != null) {
            throw ErrorTables.createError(bindError);
        }
        CommandEntry entry = call.entryIfKnown();
        if (entry == null) {
            throw ErrorTables.createError("Invalid command passed to redis.acl_check_cmd()");
        }
        if (!entry.acceptsArgumentCount(call.count())) {
            throw ErrorTables.createError("Wrong number of args for redis.acl_check_cmd()");
        }
        return check.isPermitted(call);
    }

    /**
     * Fills the invocation from the Lua arguments. Returns an error message, or null if they are
     * valid.
     */
    @SuppressWarnings("deprecation") // getBytes drops each character's high byte, which is zero
    private @Nullable String bind(LuaState lua, Arguments in) {
        if (in.getCount() == 0) {
            return "Please specify at least one argument for this redis lib call";
        }
        call.clear();
        byte[] bytes = scratch;
        int used = 0;
        long allocatedBytes = 0;
        for (int i = 1; i <= in.getCount(); i++) {
            Object value = in.get(i);
            int maxLength = value instanceof String text ? text.length() : Doubles.MAX_BYTES;
            if (maxLength > bytes.length - used) {
                lua.reserveMemory(maxLength);
                // Earlier arguments keep the old array.
                bytes = new byte[Math.max(maxLength, SCRATCH_BYTES)];
                used = 0;
                holdsLargeArguments = true;
                allocatedBytes += bytes.length;
                memory.recordInputSize(allocatedBytes);
            }
            int start = used;
            if (value instanceof String text) {
                text.getBytes(0, maxLength, bytes, start);
                used += maxLength;
            } else if (value instanceof Double number) {
                used = Doubles.format(number + 0.0, bytes, start);
            } else {
                return "Lua redis lib command arguments must be strings or integers";
            }
            call.add(bytes, start, used - start);
        }
        call.bind(client);
        return null;
    }
}

package dev.aerie.redis.core.client;

import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.acl.AclPatterns;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.propagation.DeletionCommands;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.store.Store;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Creates {@link Invocation}s, and holds the collaborators that all of them share. */
public final class InvocationFactory {
    /** Implements {@code Call.block}. */
    @FunctionalInterface
    public interface Blocker {
        Wait block(Invocation call, Type<?> type, int firstKey, int keyCount, long timeoutMillis);
    }

    final CommandTable commands;
    final CallContext context;
    final Store store;
    final Propagation propagation;
    final WriteCounter writeCounter;
    final DeletionCommands deletions;
    final Counter expiredKeys;
    private final Counter clusterIncompatibleOps = new Counter();

    @SuppressWarnings("NullAway.Init") // set during wiring
    Blocker blocker;

    BiPredicate<Invocation, Predicate<AclPatterns>> keyPatternCheck = (_, _) -> false;
    BooleanSupplier authorityCheck = () -> true;

    public InvocationFactory(
            CommandTable commands,
            CallContext context,
            Store store,
            Propagation propagation,
            WriteCounter writeCounter,
            DeletionCommands deletions,
            InfoRegistry info) {
        this.commands = commands;
        this.context = context;
        this.store = store;
        this.propagation = propagation;
        this.writeCounter = writeCounter;
        this.deletions = deletions;
        expiredKeys = info.counter("stats", "expired_keys");
    }

    /** Returns the counter of {@code Call.countClusterIncompatibility}. */
    public Counter getClusterIncompatibleOps() {
        return clusterIncompatibleOps;
    }

    public void setBlocker(Blocker blocker) {
        this.blocker = blocker;
    }

    /** Sets the test of whether this server is a primary that is not replaying commands. */
    public void setAuthorityCheck(BooleanSupplier check) {
        authorityCheck = check;
    }

    /** Sets what applies a test to the ACL key patterns of a restricted client's call. */
    public void setKeyPatternCheck(BiPredicate<Invocation, Predicate<AclPatterns>> check) {
        keyPatternCheck = check;
    }

    /** Returns a call for clients' requests. Its arguments are charged to the memory budget. */
    public Invocation createForRequests() {
        return new Invocation(this, null, true);
    }

    /** Returns a call for replayed commands, which the memory budget never rejects. */
    public Invocation createForReplay() {
        return new Invocation(this, null, false);
    }

    /** Returns a call that {@code script} fills and binds again for each of its commands. */
    public Invocation createForScript(ScriptContext script) {
        return new Invocation(this, script, false);
    }

    /** Returns a bound call of {@code client} that did not arrive on a socket. */
    public Invocation create(Client client, List<Bytes> arguments) {
        var call = new Invocation(this, null, false);
        arguments.forEach(
                argument -> call.add(argument.array(), argument.offset(), argument.length()));
        call.bind(client);
        return call;
    }

    /**
     * Returns a call without arguments of {@code entry}, which need not be in the command table.
     */
    public Invocation create(Client client, CommandEntry entry) {
        Invocation call = create(client, List.of(Bytes.of(entry.name())));
        call.bindTo(client, entry);
        return call;
    }
}

package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.key.HashSlots;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The hash slot and key counts of a command or of a whole transaction. One instance is reused for
 * all calls.
 */
final class RequestSlotInfo implements KeyFinder.Found {
    static final int NO_SLOT = -1;

    /** The slot of the first key. */
    int slot;

    boolean crossesSlots;
    boolean writes;

    /** Whether any argument is a real key, as a shard channel is not. */
    boolean hasKeys;

    boolean hasSeveralKeys;
    int presentKeys;
    int missingKeys;

    private final Transactions transactions;
    private final Database database;
    private @Nullable Invocation visited;
    private @Nullable Bytes firstKey;
    private boolean looksKeysUp;

    RequestSlotInfo(Store store, Transactions transactions) {
        this.transactions = transactions;
        database = store.database(0);
    }

    /**
     * Collects the keys of {@code call}. {@code lookKeysUp} also counts existing keys, which only a
     * slot migration needs.
     */
    void collect(Invocation call, boolean lookKeysUp) {
        slot = NO_SLOT;
        crossesSlots = false;
        writes = false;
        hasKeys = false;
        hasSeveralKeys = false;
        presentKeys = 0;
        missingKeys = 0;
        looksKeysUp = lookKeysUp;
        Client client = call.client();
        if (client.is(Client.Mode.MULTI) && call.entry().has(InternalFlag.EXECUTES_TRANSACTION)) {
            for (int i = 0; i < transactions.getQueuedCount(client); i++) {
                visit(transactions.getQueuedCall(client, i));
            }
        } else {
            visit(call);
        }
        visited = null;
        firstKey = null;
    }

    private void visit(Invocation call) {
        visited = call;
        writes |= call.has(Flag.WRITE);
        call.command().keyFinder().findKeys(call, this); // if it fails, so will the command
    }

    @Override
    public void key(int index, Set<KeyFlag> flags) {
        Bytes key = Objects.requireNonNull(visited).arg(index);
        if (slot == NO_SLOT) {
            slot = HashSlots.of(key);
        } else {
            crossesSlots |= HashSlots.of(key) != slot;
        }
        if (looksKeysUp && !flags.contains(KeyFlag.NOT_KEY)) {
            lookUp(key);
        }
    }

    private void lookUp(Bytes key) {
        if (!hasKeys) {
            firstKey = key;
        }
        hasKeys = true;
        hasSeveralKeys |= !key.equals(firstKey);
        if (database.getStoredType(key) == Type.ANY || database.isExpired(key)) {
            missingKeys++;
        } else {
            presentKeys++;
        }
    }
}

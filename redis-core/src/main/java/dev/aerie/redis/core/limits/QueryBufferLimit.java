package dev.aerie.redis.core.limits;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.memory.ClientEviction;
import dev.aerie.redis.core.memory.MemoryAdmission;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.core.processor.InputLimit;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;

/** Enforces {@code client-query-buffer-limit}, and reports large input to the memory limits. */
public final class QueryBufferLimit implements InputLimit {
    private static final long MAX_UNAUTHENTICATED_BYTES = 1 << 20;

    private final Transactions transactions;
    private final MemoryAdmission memory;
    private final ClientEviction clientEviction;
    private final Log log;
    private final Setting<Long> limitBytes;
    private final Counter disconnections;

    public QueryBufferLimit(
            Transactions transactions,
            MemoryAdmission memory,
            ClientEviction clientEviction,
            Settings settings,
            InfoRegistry info,
            Log log) {
        this.transactions = transactions;
        this.memory = memory;
        this.clientEviction = clientEviction;
        this.log = log;
        limitBytes =
                Setting.ofMemory("client-query-buffer-limit", 1 << 30, 1 << 20, Long.MAX_VALUE)
                        .summary(
                                "The maximum size of a client's query buffer and queued transaction together.")
                        .declareIn(settings);
        disconnections = info.counter("stats", "client_query_buffer_limit_disconnections");
    }

    @Override
    public void checkBufferedBytes(Client client, QueryBuffer input) {
        long heldBytes =
                input.size()
                        + (client.is(Client.Mode.MULTI) ? transactions.getQueuedBytes(client) : 0);
        memory.recordInputSize(heldBytes);
        if (heldBytes > Math.min(limitBytes.get(), QueryBuffer.MAX_HELD_BYTES)
                || (client.is(Client.Mode.UNAUTHENTICATED)
                        && heldBytes > MAX_UNAUTHENTICATED_BYTES)) {
            log.warning("Closing client that reached max query buffer length: " + client.address());
            disconnections.increment();
            client.close();
        }
    }

    @Override
    public void checkRequestBytes(Client client, long requestBytes) {
        clientEviction.checkRequestSize(client, requestBytes);
    }
}

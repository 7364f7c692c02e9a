package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.api.setting.Syntaxes;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.processor.InputLimit;
import dev.aerie.redis.log.Log;
import java.util.Comparator;
import java.util.List;

/** Closes the largest clients while all together take more than {@code maxmemory-clients}. */
public final class ClientEviction {
    /** A lower limit would close even the client that comes to raise it. */
    private static final long MIN_LIMIT_BYTES = InputLimit.UNCHECKED_REQUEST_BYTES;

    /** Bytes or, if negative, a percentage of {@code maxmemory}. */
    private static final Syntax<Long> BYTES_OR_PERCENT =
            new Syntax<>() {
                @Override
                public Long parse(String text, Long current) {
                    if (!text.matches("\\d+%|\\d+[a-zA-Z]*")) {
                        throw new SettingException("argument must be a memory or percent value");
                    }
                    if (!text.endsWith("%")) {
                        return Syntaxes.parseMemory(text, 0, Long.MAX_VALUE);
                    }
                    long percent = Syntaxes.parseInteger(text.replace("%", ""), 0, Long.MAX_VALUE);
                    if (percent > 100) {
                        throw new SettingException(
                                "percentage argument must be less or equal to 100");
                    }
                    return -percent;
                }

                @Override
                public String format(Long value) {
                    return value < 0 ? -value + "%" : value.toString();
                }
            };

    private final MaxMemory maxMemory;
    private final Log log;
    private final ClientRegistry clients;
    private final ClientDescriber describer;
    private final Setting<Long> setting;
    private final Counter evicted;

    ClientEviction(
            MaxMemory maxMemory,
            ClientRegistry clients,
            ClientDescriber describer,
            SettingRegistry settings,
            InfoRegistry info,
            Log log) {
        this.maxMemory = maxMemory;
        this.log = log;
        this.clients = clients;
        this.describer = describer;
        setting =
                Setting.of("maxmemory-clients", 0L, BYTES_OR_PERCENT)
                        .summary(
                                "The memory that all clients together may take, in bytes or as a share of maxmemory; 0 for no limit.")
                        .declareIn(settings);
        evicted = info.counter("stats", "evicted_clients");
    }

    /**
     * Evicts clients, and returns whether the limit was exceeded. It runs once per iteration after
     * the flush, and before key eviction, so that no key is evicted for a client that is then
     * closed.
     */
    public boolean enforceLimit() {
        long limit = getLimitBytes();
        boolean isOver = limit > 0 && clients.getBufferBytes() > limit;
        if (isOver) {
            evictDownTo(limit);
        }
        return isOver;
    }

    /** Closes a client whose request, by its declared length, could never arrive whole. */
    public void checkRequestSize(Client client, long requestBytes) {
        long limit = getLimitBytes();
        if (limit > 0
                && requestBytes > limit
                && !client.is(Client.Mode.CLOSED)
                && !client.is(Client.Mode.NO_EVICT)
                && !ClientType.of(client).isReplicationLink()) {
            evictClient(client);
        }
    }

    private long getLimitBytes() {
        long configuredLimit = setting.get();
        long limit =
                configuredLimit < 0
                        ? (long) (maxMemory.getLimitBytes() * (configuredLimit / -100.0))
                        : configuredLimit;
        return limit == 0 ? 0 : Math.max(limit, MIN_LIMIT_BYTES);
    }

    private void evictDownTo(long limit) {
        List<Client> largestFirst =
                clients.all().stream()
                        .filter(client -> !ClientType.of(client).isReplicationLink())
                        .sorted(Comparator.comparingLong(ClientRegistry::getMemoryBytes).reversed())
                        .toList();
        long total = clients.sumNormalClientBytes();
        for (Client client : largestFirst) {
            if (total > limit && !client.is(Client.Mode.NO_EVICT)) {
                total -= ClientRegistry.getMemoryBytes(client);
                evictClient(client);
            }
        }
    }

    private void evictClient(Client client) {
        log.notice("Evicting client: " + describer.describeForLog(client));
        evicted.increment();
        client.close();
    }
}

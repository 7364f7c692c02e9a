package dev.aerie.redis.core.access;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.acl.RuleSyntax;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** The latest ACL denials, for ACL LOG, and their counters in INFO. */
final class AclLog {
    /**
     * A denial is merged with an equal one among this many latest, if that is at most a minute old.
     */
    private static final int GROUPING_ENTRIES = 10;

    private static final long GROUPING_MILLIS = 60_000;
    private static final int MAX_NAME_BYTES = 4096;

    private record DenialKey(
            AclDenial.Reason reason, DenialContext context, Bytes object, Bytes userName) {}

    private record Entry(
            DenialKey denial,
            long id,
            long count,
            long createdMillis,
            long updatedMillis,
            String clientInfo) {}

    private final Clock clock;
    private final ClientDescriber describer;
    private final Setting<Long> maxLength;
    private final List<Counter> counters;
    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private long nextId;

    AclLog(ClientDescriber describer, Clock clock, SettingRegistry settings, InfoRegistry info) {
        this.clock = clock;
        this.describer = describer;
        maxLength =
                Setting.ofLong("acllog-max-len", 128, 0, Long.MAX_VALUE)
                        .summary("The maximum number of entries in ACL LOG.")
                        .declareIn(settings);
        counters =
                Stream.of("auth", "cmd", "key", "channel", "tls_cert")
                        .map(reason -> info.counter("stats", "acl_access_denied_" + reason))
                        .toList();
    }

    @SuppressWarnings("EnumOrdinal") // the counters are in the reasons' order
    void add(
            AclDenial.Reason reason,
            DenialContext context,
            Bytes object,
            Bytes userName,
            Client client) {
        counters.get(reason.ordinal()).increment();
        var denial = new DenialKey(reason, context, truncateName(object), truncateName(userName));
        long now = clock.unixMillis();
        String description = describer.describe(client);
        Entry similarEntry =
                entries.stream()
                        .limit(GROUPING_ENTRIES)
                        .filter(entry ->
                                entry.denial.equals(denial)
                                        && Math.abs(now - entry.updatedMillis) <= GROUPING_MILLIS)
                        .findFirst()
                        .orElse(null);
        if (similarEntry == null) {
            entries.addFirst(new Entry(denial, nextId++, 1, now, now, description));
        } else {
            entries.remove(similarEntry);
            entries.addFirst(
                    new Entry(
                            denial,
                            similarEntry.id,
                            similarEntry.count + 1,
                            similarEntry.createdMillis,
                            now,
                            description));
        }
        while (entries.size() > maxLength.get()) {
            entries.removeLast();
        }
    }

    private static Bytes truncateName(Bytes name) {
        return name.prefix(MAX_NAME_BYTES).copy();
    }

    void clear() {
        entries.clear();
    }

    void write(long requestedCount, Reply reply) {
        long count = Math.clamp(requestedCount, 0, entries.size());
        reply.array(count);
        entries.stream().limit(count).forEach(entry -> write(entry, reply));
    }

    private void write(Entry entry, Reply reply) {
        reply.map(10);
        reply.bulk("count");
        reply.integer(entry.count);
        reply.bulk("reason");
        reply.bulk(RuleSyntax.formatName(entry.denial.reason).replace('_', '-'));
        reply.bulk("context");
        reply.bulk(RuleSyntax.formatName(entry.denial.context));
        reply.bulk("object");
        reply.bulk(entry.denial.object);
        reply.bulk("username");
        reply.bulk(entry.denial.userName);
        reply.bulk("age-seconds");
        reply.number((clock.unixMillis() - entry.updatedMillis) / 1000.0);
        reply.bulk("client-info");
        reply.bulk(entry.clientInfo);
        reply.bulk("entry-id");
        reply.integer(entry.id);
        reply.bulk("timestamp-created");
        reply.integer(entry.createdMillis);
        reply.bulk("timestamp-last-updated");
        reply.integer(entry.updatedMillis);
    }
}

package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.persistence.snapshot.FunctionLibraries;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import java.util.List;
import java.util.Objects;

/** Turns the two connections of a target into the outputs of an export. */
record ExportChannels(
        MigrationContext context,
        Propagation propagation,
        CommandReplayer.Factory replayers,
        SnapshotManager snapshots,
        SpoolFactory spools,
        FunctionLibraries libraries,
        DumpPayloads payloads) {
    SlotWriteStream openStream(Client client) {
        return new SlotWriteStream(
                propagation, replayers.createReplayer(), spools, takeConnection(client));
    }

    SlotSnapshotSender openSnapshot(Client client, SlotWriteStream stream, Slots slots) {
        var sender =
                new SlotSnapshotSender(
                        context, snapshots, spools, stream, takeConnection(client), slots);
        List<Bytes> sources = libraries.getSources();
        sender.sendPreamble(
                context.countKeys(slots),
                sources.isEmpty() ? null : payloads.dumpLibraries(sources));
        return sender;
    }

    /**
     * As a replica, the client has that class's output limit, and is neither paused nor timed out.
     */
    private static Connection takeConnection(Client client) {
        client.set(Client.Mode.REPLICA, true);
        client.set(Client.Mode.MUTED, true); // a reply would corrupt the stream
        return Objects.requireNonNull(client.connection());
    }
}

package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.protocol.HandoffHost;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.processor.ReplayBatch;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.WriteLogs;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.persistence.snapshot.PersistedLibraries;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import dev.aerie.redis.replication.Replication;
import dev.aerie.redis.replication.replica.PrimaryConnector;
import dev.aerie.redis.store.Store;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of the cluster's wiring that builds {@link SlotMigrations}. The protocol needs its
 * {@link #getHandoffHost host}, and must be a service before {@link #install}.
 */
public final class ReshardingSubsystem implements Subsystem {
    private final MigrationSettings settings;
    private final SlotTrims trims;
    private final NodeChannel.Factory channels;
    private final ServerHandoffHost host;

    public ReshardingSubsystem(MigrationSettings settings, ServiceRegistry services) {
        this.settings = settings;
        trims =
                new SlotTrims(
                        services.get(Store.class).slots(),
                        services.get(Propagation.class),
                        services.get(ClientPause.class),
                        services.get(CallContext.class),
                        services.get(WriteCounter.class),
                        services.get(Startup.class),
                        services.get(ReplayState.class),
                        services.get(Clock.class));
        channels =
                new NodeChannel.Factory(
                        services.get(PrimaryConnector.class), services.get(ServerTls.class));
        host =
                new ServerHandoffHost(
                        services.get(Replication.class),
                        services.get(WriteLogs.class),
                        trims,
                        channels);
    }

    /** Adds the fields of INFO memory, which are 0 if {@code migrations} is null. */
    public static void addMemoryFields(InfoFields fields, @Nullable SlotMigrations migrations) {
        fields.add(
                        "mem_cluster_slot_migration_output_buffer",
                        migrations == null ? 0 : migrations.getBufferBytes(ExportTask.class))
                .add(
                        "mem_cluster_slot_migration_input_buffer",
                        migrations == null ? 0 : migrations.getBufferBytes(ImportTask.class))
                .add(
                        "mem_cluster_slot_migration_input_buffer_peak",
                        migrations == null ? 0 : migrations.getPeakInputBytes());
    }

    public HandoffHost getHandoffHost() {
        return host;
    }

    @Override
    public void install(ServiceRegistry services) {
        var protocol = services.get(ClusterProtocol.class);
        var propagation = services.get(Propagation.class);
        var spools = services.get(SpoolFactory.class);
        var context =
                new MigrationContext(
                        protocol,
                        host,
                        services.get(Store.class),
                        services.get(Replication.class),
                        settings,
                        new FailPoint(),
                        services.get(Clock.class),
                        services.get(Log.class));
        var exportChannels =
                new ExportChannels(
                        context,
                        propagation,
                        services.get(CommandReplayer.Factory.class),
                        services.get(SnapshotManager.class),
                        spools,
                        services.get(PersistedLibraries.class),
                        services.get(DumpPayloads.class));
        var importAttempts =
                new ImportAttempt.Factory(channels, createApplierFactory(services), spools);
        var migrations =
                services.add(
                        SlotMigrations.class,
                        new SlotMigrations(context, importAttempts, exportChannels, trims));

        host.setInternalSecret(protocol::getInternalSecret);
        services.get(AccessControl.class).setInternalSecret(protocol::getInternalSecret);
        var keyChanges = services.get(KeyChanges.class);
        keyChanges.onReplacement(migrations::onKeysReplaced);
        keyChanges.onUnloggedWrites(() -> migrations.cancel("writes that are not propagated"));
        var tasks = services.get(IncrementalTaskRunner.class);
        tasks.add(migrations::runSlice);
        tasks.add(trims::runSlice);
        tasks.addAction(() -> {
            if (host.pollQueries()) {
                protocol.commitChanges();
            }
        });
        services.get(Shutdown.class)
                .addDelay(
                        new Shutdown.Delay() {
                            @Override
                            public boolean isOver() {
                                return true;
                            }

                            @Override
                            public void begin() {
                                migrations.cancel("server shutdown");
                            }
                        });
        services.get(Lifecycle.class)
                .onStop(() -> {
                    migrations.close();
                    host.close();
                });
    }

    private static Supplier<ImportApplier> createApplierFactory(ServiceRegistry services) {
        var processor = services.get(CommandProcessor.class);
        var replay = services.get(ReplayState.class);
        var propagation = services.get(Propagation.class);
        var commandClock = services.get(CommandClock.class);
        var clients = services.get(ClientRegistry.class);
        var store = services.get(Store.class);
        var invocations = services.get(InvocationFactory.class);
        return () ->
                new ImportApplier(
                        processor,
                        replay,
                        propagation,
                        commandClock,
                        clients.createInternal(),
                        new ReplayBatch(store, invocations));
    }
}

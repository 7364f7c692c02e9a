package dev.aerie.redis.core.limits;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.log.Log;
import java.time.Duration;
import java.util.ArrayDeque;

/**
 * Checks every client once a second, a share on each tick, for its idle timeout and for oversized
 * buffers.
 */
public final class ClientsCron {
    private static final Duration CYCLE_PERIOD = Duration.ofSeconds(1);
    private static final int MIN_CLIENTS_PER_TICK = 100;

    /** The largest size seen in this cycle or the one before. */
    private static final class RecentMax {
        private long current;
        private long previous;

        void record(long bytes) {
            current = Math.max(current, bytes);
        }

        void beginCycle() {
            previous = current;
            current = 0;
        }

        long get() {
            return Math.max(current, previous);
        }
    }

    private final Log log;
    private final MonotonicClock monotonicClock;
    private final ClientRegistry clients;
    private final OutputBufferLimits outputLimits;
    private final Cron cron;
    private final Setting<Integer> timeoutSeconds;
    private final ArrayDeque<Client> pendingClients = new ArrayDeque<>();
    private final RecentMax recentMaxInput = new RecentMax();
    private final RecentMax recentMaxOutput = new RecentMax();

    private boolean shrinksOutput = true;
    private boolean pinsValues = true;

    public ClientsCron(
            ClientRegistry clients,
            OutputBufferLimits outputLimits,
            Cron cron,
            MonotonicClock monotonicClock,
            SettingRegistry settings,
            Log log) {
        this.log = log;
        this.monotonicClock = monotonicClock;
        this.clients = clients;
        this.outputLimits = outputLimits;
        this.cron = cron;
        timeoutSeconds =
                Setting.ofInt("timeout", 0, 0, Integer.MAX_VALUE)
                        .summary("The idle seconds after which a client is closed; 0 for never.")
                        .declareIn(settings);
    }

    public void register(InfoRegistry info, DebugSubcommands debug) {
        debug.add(
                "REPLYBUFFER RESIZING 0|1",
                4,
                "With 0, idle reply buffers keep their size.",
                this::runDebugReplyBuffer);
        debug.add(
                "REPLY-COPY-AVOIDANCE 0|1",
                3,
                "With 0, long strings are copied into reply buffers.",
                (call, _, reply) -> {
                    pinsValues = call.asLong(2) != 0;
                    clients.all().forEach(client -> client.output().setPinsValues(pinsValues));
                    reply.ok();
                });
        clients.onConnect(client -> client.output().setPinsValues(pinsValues));
        cron.schedule(CYCLE_PERIOD, "client check cycle", this::beginCycle);
        cron.schedule(Duration.ZERO, "client timeouts and buffers", this::checkNextClients);
        info.section(
                "clients",
                fields ->
                        fields.add("client_recent_max_input_buffer", recentMaxInput.get())
                                .add("client_recent_max_output_buffer", recentMaxOutput.get()));
    }

    private void runDebugReplyBuffer(Call call, Db db, Reply reply) {
        if (!call.is(2, "RESIZING")) {
            throw Errors.subcommandSyntax(call);
        }
        shrinksOutput = call.asLong(3) != 0;
        reply.ok();
    }

    private void beginCycle() {
        if (pendingClients.isEmpty()) {
            pendingClients.addAll(clients.all());
            recentMaxInput.beginCycle();
            recentMaxOutput.beginCycle();
        }
    }

    private void checkNextClients() {
        long now = monotonicClock.millis();
        int remainingCount = Math.max(clients.count() / cron.hz() + 1, MIN_CLIENTS_PER_TICK);
        for (; remainingCount > 0 && !pendingClients.isEmpty(); remainingCount--) {
            Client client = pendingClients.remove();
            Connection connection = client.connection();
            if (!client.is(Mode.CLOSED) && connection != null) {
                checkClient(client, connection, now);
            }
        }
    }

    private void checkClient(Client client, Connection connection, long now) {
        recentMaxInput.record(connection.input().capacity());
        recentMaxOutput.record(client.output().capacity());
        boolean isTimeoutExempt =
                ClientType.of(client) != ClientType.NORMAL
                        || client.is(Mode.SUSPENDED)
                        || client.is(Mode.MONITOR);
        if (timeoutSeconds.get() > 0
                && !isTimeoutExempt
                && now - connection.getLastActiveMillis() > timeoutSeconds.get() * 1000L) {
            log.verbose("Closing idle client " + client.address());
            client.close();
            return;
        }
        connection.input().shrink();
        if (shrinksOutput) {
            client.output().shrink();
        }
        outputLimits.check(client);
    }
}

package dev.aerie.redis.replication.replica;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.tls.ServerTls;
import java.util.ArrayList;
import java.util.List;

/** The credentials, address and capabilities that this replica sends to its primary. */
final class ReplicaIdentity {
    /**
     * Valkey selects its RDB version by this. Hash field TTLs need 9.0, and a forkless sync 9.2.
     */
    private static final String VALKEY_VERSION = "9.2.0";

    private final Listeners listeners;
    private final ServerTls tls;
    private final Setting<String> user;
    private final Setting<String> password;
    private final Setting<String> host;
    private final Setting<Integer> port;

    ReplicaIdentity(Listeners listeners, ServerTls tls, SettingRegistry settings) {
        this.listeners = listeners;
        this.tls = tls;
        user =
                Setting.ofText("masteruser", "")
                        .alias("primaryuser")
                        .with(Setting.Trait.SENSITIVE)
                        .summary("The user name with which a replica authenticates to its primary.")
                        .declareIn(settings);
        password =
                Setting.ofText("masterauth", "")
                        .alias("primaryauth")
                        .with(Setting.Trait.SENSITIVE)
                        .summary("The password with which a replica authenticates to its primary.")
                        .declareIn(settings);
        host =
                Setting.ofText("replica-announce-ip", "")
                        .alias("slave-announce-ip")
                        .summary(
                                "The address at which others reach this replica, if its primary sees another.")
                        .declareIn(settings);
        port =
                Setting.ofInt("replica-announce-port", 0, 0, 65_535)
                        .alias("slave-announce-port")
                        .summary(
                                "The port at which others reach this replica, if not the one that it listens on.")
                        .declareIn(settings);
    }

    /** Returns the commands that precede PSYNC. */
    List<List<String>> createHandshakeCommands(boolean acceptsForklessSync) {
        List<List<String>> commands = new ArrayList<>();
        if (!password.get().isEmpty()) {
            commands.add(
                    user.get().isEmpty()
                            ? List.of("AUTH", password.get())
                            : List.of("AUTH", user.get(), password.get()));
        }
        commands.add(List.of("REPLCONF", "listening-port", Integer.toString(getAnnouncedPort())));
        if (!host.get().isEmpty()) {
            commands.add(List.of("REPLCONF", "ip-address", host.get()));
        }
        var capabilities =
                new ArrayList<>(
                        List.of("REPLCONF", "capa", "eof", "capa", "psync2", "capa", "aerie"));
        if (acceptsForklessSync) {
            capabilities.addAll(List.of("capa", "inband-repl"));
        }
        commands.add(capabilities);
        commands.add(List.of("REPLCONF", "version", VALKEY_VERSION));
        return commands;
    }

    private int getAnnouncedPort() {
        if (port.get() != 0) {
            return port.get();
        }
        return tls.securesReplication() && tls.port() != 0 ? tls.port() : listeners.port();
    }
}

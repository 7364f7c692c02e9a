package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;

/**
 * Enforces {@code cluster-bus-port-protected-mode}. Only TLS authenticates the cluster bus, so
 * without it the bus may listen only on loopback addresses, unless that setting is off.
 */
public final class BusProtection {
    private final SettingRegistry settings;
    private final Log log;
    private final Listeners listeners;
    private final ServerTls tls;
    private final Setting<Boolean> protectedMode;

    /** The bus keeps the addresses that {@code bind} had at start-up. */
    private final boolean listensOnLoopbackOnly;

    private BusProtection(
            Setting<Boolean> protectedMode,
            SettingRegistry settings,
            Listeners listeners,
            ServerTls tls,
            Log log) {
        this.settings = settings;
        this.log = log;
        this.listeners = listeners;
        this.tls = tls;
        this.protectedMode = protectedMode;
        listensOnLoopbackOnly = listeners.isBindLoopbackOnly();
    }

    /** Declares the setting. On a cluster node, checks it at start-up and at each CONFIG SET. */
    public static void install(
            ClusterMode mode,
            SettingRegistry settings,
            Listeners listeners,
            ServerTls tls,
            Log log) {
        var protectedMode =
                Setting.ofBoolean("cluster-bus-port-protected-mode", true)
                        .summary(
                                "Whether a cluster bus that listens on an address other than loopback requires tls-cluster.")
                        .declareIn(settings);
        if (!mode.isEnabled()) {
            return;
        }
        var protection = new BusProtection(protectedMode, settings, listeners, tls, log);
        if (protection.isViolated()) {
            throw new ConfigException(
                    "cluster-bus-port-protected-mode is enabled but tls-cluster is disabled, so any host that reaches the cluster bus port could join the cluster without a password. Set 'tls-cluster yes', or 'bind' to loopback addresses only, or 'cluster-bus-port-protected-mode no' if only trusted hosts can reach that port");
        }
        protection.warnIfUnauthenticated();
        protection.addValidator(
                "tls-cluster",
                "can't disable tls-cluster while cluster-bus-port-protected-mode is enabled, as that would leave the cluster bus port unauthenticated; disable cluster-bus-port-protected-mode first, or in the same CONFIG SET command");
        protection.addValidator(
                protectedMode.name(),
                "can't enable cluster-bus-port-protected-mode while tls-cluster is disabled, as that leaves the cluster bus port unauthenticated; enable tls-cluster first, or in the same CONFIG SET command");
        // The running bus would not move, but the node could not restart after CONFIG REWRITE.
        protection.addValidator(
                "bind",
                "can't bind to an address other than loopback while cluster-bus-port-protected-mode is enabled and tls-cluster is disabled");
        protectedMode.onChange(_ -> protection.warnIfUnauthenticated());
        tls.onClusterChange(protection::warnIfUnauthenticated);
    }

    private void addValidator(String settingName, String error) {
        settings.addValidator(
                settingName,
                () -> {
                    if (isViolated()) {
                        throw new SettingException(error);
                    }
                });
    }

    private boolean isViolated() {
        return protectedMode.get()
                && !tls.securesCluster()
                && !(listensOnLoopbackOnly && listeners.isBindLoopbackOnly());
    }

    private void warnIfUnauthenticated() {
        if (!tls.securesCluster() && !protectedMode.get()) {
            log.warning(
                    "WARNING: the cluster bus port is not authenticated, since tls-cluster and cluster-bus-port-protected-mode are both disabled. Only trusted hosts must be able to reach it.");
        }
    }
}

package dev.aerie.redis.replication;

import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.persistence.StartupRecovery;

/** Applies a change of role to the parts of the server outside replication. */
final class RoleTransition {
    private static final String UNBLOCKED =
            "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)";

    private final ServerRole role;
    private final RoleFilter filter;
    private final ExpiryControl expiry;
    private final ClientRegistry clients;
    private final BlockedClients blockedClients;
    private final Startup startup;
    private final StartupRecovery recovery;

    RoleTransition(
            ServerRole role,
            RoleFilter filter,
            ExpiryControl expiry,
            ClientRegistry clients,
            BlockedClients blockedClients,
            Startup startup,
            StartupRecovery recovery) {
        this.role = role;
        this.filter = filter;
        this.expiry = expiry;
        this.clients = clients;
        this.blockedClients = blockedClients;
        this.startup = startup;
        this.recovery = recovery;
    }

    /** A blocked call would write to a replica, or wait for what can no longer happen. */
    void closeBlockedClients() {
        for (Client client : clients.all()) {
            if (blockedClients.unblock(client, UNBLOCKED)) {
                client.closeAfterReply();
            }
        }
    }

    void applyRole(boolean isReplica) {
        if (isReplica && !startup.whenReady().isDone()) {
            recovery.keepExpiredKeys();
        }
        filter.updateActivation();
        expiry.setSuspended(this, isReplica);
        role.setReplica(isReplica);
    }
}

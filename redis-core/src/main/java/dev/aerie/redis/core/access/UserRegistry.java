package dev.aerie.redis.core.access;

import static dev.aerie.redis.api.setting.Setting.Trait.SENSITIVE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.acl.AclPermissions;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.acl.Passwords;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.core.tracking.ClientTracking;
import dev.aerie.redis.log.Log;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ACL users of one server. Each change applies to their clients at once. */
final class UserRegistry {
    static final String DEFAULT = "default";

    /** The user of a revoked client, for the rest of its running transaction or script. */
    private final AclUser unprivilegedUser =
            new AclUser("(unpriv)", AclPermissions.createEmpty(false));

    private enum DefaultChannels {
        ALLCHANNELS,
        RESETCHANNELS
    }

    private final Log log;
    private final CallContext context;
    private final ClientRegistry clients;
    private final PubSub pubSub;
    private final ClientTracking tracking;
    private final CommandTable commands;
    private final Setting<DefaultChannels> defaultChannels;
    private final Setting<String> requiredPassword;
    private final Map<String, AclUser> byName = new TreeMap<>();
    private final AclUser defaultUser;

    /**
     * Marks the clients that needed authentication when they connected, until they authenticate.
     */
    private final Client.Slot<Boolean> awaitingAuthSlot;

    /** The user that ran MONITOR or PSYNC, for a client that has authenticated again since. */
    private final Client.Slot<AclUser> feedOwnerSlot;

    UserRegistry(
            ClientRegistry clients,
            PubSub pubSub,
            ClientTracking tracking,
            CommandTable commands,
            CallContext context,
            SettingRegistry settings,
            Log log) {
        this.log = log;
        this.context = context;
        this.clients = clients;
        this.pubSub = pubSub;
        this.tracking = tracking;
        this.commands = commands;
        feedOwnerSlot = clients.createSlot(AclUser.class);
        awaitingAuthSlot = clients.createSlot(Boolean.class);
        defaultChannels =
                Setting.ofChoice("acl-pubsub-default", DefaultChannels.RESETCHANNELS)
                        .summary("Whether a new user or selector starts with all channels or none.")
                        .declareIn(settings);
        requiredPassword =
                Setting.ofText("requirepass", "")
                        .with(SENSITIVE)
                        .summary("The default user's password; empty for none.")
                        .declareIn(settings);
        defaultUser = new AclUser(DEFAULT, createImplicitDefault());
        byName.put(DEFAULT, defaultUser);
        requiredPassword.onChange(
                _ -> setUser(DEFAULT, withRequiredPassword(defaultUser.getPermissions().copy())));
    }

    /** Returns the permissions of the default user when no rule declares it. */
    AclPermissions createImplicitDefault() {
        AclPermissions permissions = createPermissions();
        Stream.of("on", "allkeys", "allchannels", "allcommands")
                .forEach(rule -> applyRule(permissions, rule));
        return withRequiredPassword(permissions);
    }

    AclPermissions withRequiredPassword(AclPermissions permissions) {
        String password = requiredPassword.get();
        permissions.getPasswords().reset(password.isEmpty());
        if (!password.isEmpty()) {
            permissions.getPasswords().add(Passwords.hash(Bytes.of(password)));
        }
        return permissions;
    }

    AclPermissions createPermissions() {
        return AclPermissions.createEmpty(defaultChannels.get() == DefaultChannels.ALLCHANNELS);
    }

    /** Applies {@code rule} to {@code permissions}, which must not belong to a user yet. */
    void applyRule(AclPermissions permissions, String rule) {
        permissions.applyRule(rule, commands, defaultChannels.get() == DefaultChannels.ALLCHANNELS);
    }

    AclUser getDefaultUser() {
        return defaultUser;
    }

    @Nullable AclUser find(String name) {
        return byName.get(name);
    }

    /** In the order of their names. */
    Collection<AclUser> getAll() {
        return byName.values();
    }

    void setUser(String name, AclPermissions permissions) {
        tracking.sendBroadcasts();
        AclUser user = defineUser(name, permissions);
        if (user == defaultUser
                && permissions.getPasswords().acceptsAny()
                && !requiredPassword.get().isEmpty()) {
            requiredPassword.assign("", true); // or a rewritten file would bring it back
        }
        updateClients(Set.of(user));
    }

    private AclUser defineUser(String name, AclPermissions permissions) {
        AclUser user = byName.computeIfAbsent(name, _ -> new AclUser(name, permissions));
        user.setPermissions(permissions);
        return user;
    }

    /** Returns how many of these users there were. */
    int deleteUsers(Collection<String> names) {
        tracking.sendBroadcasts();
        Set<AclUser> deleted = new HashSet<>();
        for (String name : names) {
            AclUser user = byName.remove(name);
            if (user != null) {
                user.setPermissions(
                        AclPermissions.createEmpty(false)); // for a running script's client
                deleted.add(user);
            }
        }
        updateClients(deleted);
        return deleted.size();
    }

    /** Makes these the only users, apart from the default one. */
    void replaceAll(Map<String, AclPermissions> declared) {
        tracking.sendBroadcasts();
        deleteUsers(
                byName.keySet().stream()
                        .filter(name -> !name.equals(DEFAULT) && !declared.containsKey(name))
                        .toList());
        defineUser(DEFAULT, createImplicitDefault());
        declared.forEach(this::defineUser);
        applyRequiredPassword();
        updateClients(new HashSet<>(getAll()));
    }

    /** A file's {@code nopass} must not override {@code requirepass}. */
    private void applyRequiredPassword() {
        AclPermissions permissions = defaultUser.getPermissions();
        if (permissions.getPasswords().acceptsAny()) {
            withRequiredPassword(permissions);
        } else if (!requiredPassword.get().isEmpty()
                && !permissions
                        .getPasswords()
                        .matchesHash(Passwords.hash(Bytes.of(requiredPassword.get())))) {
            log.warning("The passwords in the default user's rules replace that of requirepass");
        }
    }

    boolean requiresLogin() {
        return !defaultUser.getPermissions().isEnabled()
                || !defaultUser.getPermissions().getPasswords().acceptsAny();
    }

    void initializeClient(Client client) {
        logIn(client, defaultUser);
        if (requiresLogin()) {
            client.put(awaitingAuthSlot, true);
            client.set(Mode.UNAUTHENTICATED, true);
        }
    }

    void logIn(Client client, AclUser user) {
        if (client.is(Mode.TRACKING)) {
            tracking.sendBroadcasts();
        }
        if (!client.is(Mode.MONITOR) && !client.is(Mode.REPLICA)) {
            client.put(feedOwnerSlot, null);
        } else if (client.get(feedOwnerSlot) == null) {
            client.put(feedOwnerSlot, client.user());
        }
        client.setUser(user);
        client.put(awaitingAuthSlot, null);
        setModes(client, user);
    }

    private void setModes(Client client, AclUser user) {
        client.set(Mode.UNAUTHENTICATED, client.get(awaitingAuthSlot) != null && requiresLogin());
        client.set(Mode.RESTRICTED, !user.getPermissions().allowsEverything());
    }

    /** Closes the clients of a deleted user, and those with a subscription that is now denied. */
    private void updateClients(Set<AclUser> changed) {
        PubSub.SubscriptionPredicate isRevoked =
                (owner, name, isPattern) ->
                        changed.contains(owner)
                                && !owner.getPermissions().allowsChannel(name, isPattern);
        for (Client client : clients.all()) {
            AclUser user = client.user();
            if (user != null && changed.contains(user)) {
                setModes(client, user);
            }
            if (!isDeleted(user)
                    && !isDeleted(client.get(feedOwnerSlot))
                    && !pubSub.hasSubscription(client, isRevoked)) {
                continue;
            }
            // A client that is closed after its reply must not receive messages until then.
            pubSub.unsubscribeFromAll(client);
            if (client == context.runningClient()) {
                client.setUser(unprivilegedUser);
                client.set(Mode.RESTRICTED, true);
                client.closeAfterReply();
            } else {
                client.close();
            }
        }
    }

    private boolean isDeleted(@Nullable AclUser user) {
        return user != null && find(user.name()) != user;
    }
}

package dev.aerie.redis.core.access;

import static dev.aerie.redis.api.Flag.ALLOW_BUSY;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.NO_AUTH;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Authenticator.Decision;
import dev.aerie.redis.core.acl.AclPatterns;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.acl.Passwords;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.processor.AccessCheck;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Authenticates clients, and checks each call against the ACL of its user. */
public final class AccessControl implements AccessCheck {
    /** No ACL user can have this name, since it contains a space. */
    public static final Bytes INTERNAL_USER = Bytes.of("internal connection");

    private final UserRegistry users;
    private final AclLog log;
    private final CallContext context;

    private final PermissionChecker checker = new PermissionChecker();
    private AuthenticationHook authenticationHook = (_, _, _) -> Decision.ABSTAIN;
    private @Nullable Supplier<String> internalSecret;

    AccessControl(UserRegistry users, AclLog log, CallContext context, CommandTable commands) {
        this.users = users;
        this.log = log;
        this.context = context;
        commands.add(
                Command.named("auth")
                        .arity(-2)
                        .since("1.0.0")
                        .summary(
                                "Authenticates the connection, as the default user unless username is given.")
                        .syntax("[username] password")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY)
                        .acl(Category.CONNECTION)
                        .handler((call, _, reply) -> auth(call, reply)));
    }

    /**
     * Gives a new or reset client the default user, and its UNAUTHENTICATED and RESTRICTED modes.
     */
    public void initializeClient(Client client) {
        users.initializeClient(client);
    }

    /** Authenticates {@code client} as the default user, whatever its password. */
    public void logInAsDefaultUser(Client client) {
        users.logIn(client, users.getDefaultUser());
    }

    /** Authenticates {@code client} as the user of {@code source}, if that is authenticated. */
    public void copyAuthentication(Client client, Client source) {
        AclUser user = source.user();
        if (user != null && !source.is(Mode.UNAUTHENTICATED)) {
            users.logIn(client, user);
        }
    }

    /** Gives an internal client, such as a script's, the permissions that its caller has now. */
    public void inheritPermissions(Client internal, Client caller) {
        internal.setUser(caller.user());
        internal.set(Mode.RESTRICTED, caller.is(Mode.RESTRICTED));
    }

    /** The user of this name, which has one character for each byte. */
    public @Nullable AclUser findUser(String name) {
        return users.find(name);
    }

    public boolean isDefaultPasswordRequired() {
        return !users.getDefaultUser().getPermissions().getPasswords().acceptsAny();
    }

    /** Whether a new client can run commands without AUTH. */
    public boolean isDefaultLoginOpen() {
        return !users.requiresLogin();
    }

    private void auth(Call call, Reply reply) {
        AclCommands.redactFrom(1, call);
        if (call.count() > 3) {
            throw Errors.syntax();
        }
        if (call.count() == 2 && !isDefaultPasswordRequired()) {
            throw Errors.of(
                    "AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?");
        }
        if (call.count() == 3 && call.arg(1).equals(INTERNAL_USER)) {
            authenticateInternal(Client.of(call), call.arg(2));
            reply.ok();
            return;
        }
        Bytes name = call.count() == 2 ? Bytes.of(UserRegistry.DEFAULT) : call.arg(1);
        if (authenticate(Client.of(call), name, call.arg(call.count() - 1))) {
            reply.ok();
        }
    }

    /** Makes AUTH accept the secret of a cluster, with which its nodes connect to each other. */
    public void setInternalSecret(Supplier<String> secret) {
        internalSecret = secret;
    }

    private void authenticateInternal(Client client, Bytes password) {
        if (internalSecret == null) {
            throw Errors.of(
                    "Cannot authenticate as an internal connection on non-cluster instances");
        }
        // Hashes are compared, so that the time taken reveals nothing about the secret.
        if (!Passwords.hash(password)
                .equals(Passwords.hash(Bytes.ofLatin1(internalSecret.get())))) {
            throw new CommandException("WRONGPASS invalid internal password");
        }
        client.setUser(null);
        client.set(Mode.UNAUTHENTICATED, false);
        client.set(Mode.RESTRICTED, false);
        client.set(Mode.INTERNAL, true);
    }

    public void setAuthenticationHook(AuthenticationHook hook) {
        authenticationHook = hook;
    }

    /**
     * Logs in the client of the running command, or throws the error to reply with. Returns false
     * if the hook has blocked the command, which must then return without a reply.
     */
    public boolean authenticate(Client client, Bytes userName, Bytes password) {
        Invocation call = Objects.requireNonNull(context.current());
        Decision decision = authenticationHook.authenticate(call, userName, password);
        if (decision == null) {
            return false;
        }
        AclUser user =
                switch (decision) {
                    case Decision.Allow(String allowedName) ->
                            users.find(Bytes.of(allowedName).toLatin1());
                    case Decision.Deny _ -> null;
                    case Decision.Abstain _ -> findUserByPassword(userName, password);
                };
        if (user != null && user.getPermissions().isEnabled()) {
            users.logIn(client, user);
            return true;
        }
        DenialContext origin = call.isNested() ? DenialContext.MULTI : DenialContext.TOPLEVEL;
        log.add(AclDenial.Reason.AUTH, origin, call.arg(0), userName, client);
        throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
    }

    private @Nullable AclUser findUserByPassword(Bytes userName, Bytes password) {
        String hash = Passwords.hash(password); // first, so that an unknown name takes as long
        AclUser user = users.find(userName.toLatin1());
        return user != null && user.getPermissions().getPasswords().matchesHash(hash) ? user : null;
    }

    /**
     * Logs {@code client} in as the first enabled user among {@code userNames}, or logs a denial.
     */
    public void authenticateByCertificate(Client client, List<Bytes> userNames) {
        for (Bytes name : userNames) {
            AclUser user = users.find(name.toLatin1());
            if (user != null && user.getPermissions().isEnabled()) {
                users.logIn(client, user);
                return;
            }
        }
        log.add(
                AclDenial.Reason.TLS_CERT,
                DenialContext.TOPLEVEL,
                Bytes.EMPTY,
                userNames.getLast(),
                client);
    }

    @Override
    public @Nullable String findAccessError(Invocation call) {
        AclUser user = call.client().user();
        if (user == null) {
            return null;
        }
        AclDenial denial = checker.check(user.getPermissions(), call);
        return denial == null ? null : reportDenial(denial, user, call);
    }

    private String reportDenial(AclDenial denial, AclUser user, Invocation call) {
        Client client = call.client();
        DenialContext origin = DenialContext.of(client, context);
        Client sender =
                client.connection() != null
                        ? client
                        : Objects.requireNonNullElse(context.runningClient(), client);
        log.add(
                denial.reason(),
                origin,
                denial.getObject(call),
                Bytes.ofLatin1(user.name()),
                sender);
        return denial.formatError(user, call, origin);
    }

    /** Whether its client may make the call, which must have a valid arity. Nothing is logged. */
    public boolean isPermitted(Invocation call) {
        AclUser user = call.client().user();
        return user == null || checker.check(user.getPermissions(), call) == null;
    }

    /** Whether the key patterns of a selector that allows {@code call} pass {@code test}. */
    boolean hasKeyPatterns(Invocation call, Predicate<AclPatterns> test) {
        AclUser user = call.client().user();
        return user == null
                || user.getPermissions().getSelectors().stream()
                        .anyMatch(selector ->
                                test.test(selector.keys()) && checker.allows(selector, call));
    }
}

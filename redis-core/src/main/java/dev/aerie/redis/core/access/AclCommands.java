package dev.aerie.redis.core.access;

import static dev.aerie.redis.api.Flag.ADMIN;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.acl.AclPermissions;
import dev.aerie.redis.core.acl.AclSelector;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.acl.RuleException;
import dev.aerie.redis.core.acl.RuleSyntax;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.AclCategories;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** ACL and its subcommands. */
final class AclCommands {
    static final String INVALID_NAME_ERROR = "Usernames can't contain spaces or null characters";

    private static final int DEFAULT_PASSWORD_BITS = 256;
    private static final int MAX_PASSWORD_BITS = 4096;
    private static final int DEFAULT_LOG_ENTRIES = 10;

    private final CommandTable table;
    private final InvocationFactory invocations;
    private final UserRegistry users;
    private final UserStorage storage;
    private final AclLog log;
    private final SecureRandom random = new SecureRandom();

    AclCommands(
            UserRegistry users,
            UserStorage storage,
            AclLog log,
            CommandTable table,
            InvocationFactory invocations) {
        this.table = table;
        this.invocations = invocations;
        this.users = users;
        this.storage = storage;
        this.log = log;
    }

    Command[] createCommands() {
        return new Command[] {
            Command.named("acl")
                    .since("6.0.0")
                    .summary("Manages users and their permissions.")
                    .container(),
            declareSubcommand("cat", -2)
                    .summary("Lists the ACL categories, or the commands in one category.")
                    .syntax("[category]")
                    .handler(this::listCategories),
            declareForAllNodes("deluser", -3)
                    .summary("Deletes users, and closes their connections.")
                    .syntax("username...")
                    .handler(this::deleteUsers),
            declareSubcommand("dryrun", -4)
                    .flags(ADMIN)
                    .since("7.0.0")
                    .summary("Checks whether a user may run a command, without running it.")
                    .syntax("username command [arg...]")
                    .handler(this::dryRun),
            declareSubcommand("genpass", -2)
                    .summary("Generates a random password.")
                    .syntax("[bits:integer]")
                    .handler(this::generatePassword),
            declareSubcommand("getuser", 3)
                    .flags(ADMIN)
                    .summary("Returns the flags, password hashes and permissions of a user.")
                    .syntax("username")
                    .handler(this::getUser),
            declareSubcommand("list", 2)
                    .flags(ADMIN)
                    .summary("Lists the users with their rules.")
                    .handler((_, _, reply) ->
                            writeStrings(
                                    users.getAll().stream().map(AclUser::format).toList(), reply)),
            declareSubcommand("load", 2)
                    .flags(ADMIN)
                    .summary("Replaces all users with those of the ACL file.")
                    .handler((_, _, reply) -> {
                        storage.load();
                        reply.ok();
                    }),
            declareSubcommand("log", -2)
                    .flags(ADMIN)
                    .summary(
                            "Returns or resets the log of denied commands and failed authentications.")
                    .syntax("[count:integer|RESET]")
                    .handler(this::runLogCommand),
            declareForAllNodes("save", 2)
                    .summary("Writes all users to the ACL file.")
                    .handler((_, _, reply) -> {
                        storage.save();
                        reply.ok();
                    }),
            declareForAllNodes("setuser", -3)
                    .summary("Creates or modifies a user. If any rule is invalid, none is applied.")
                    .syntax("username [rule...]")
                    .handler(this::setUser),
            declareSubcommand("users", 2)
                    .flags(ADMIN)
                    .summary("Lists the usernames.")
                    .handler((_, _, reply) ->
                            writeStrings(
                                    users.getAll().stream().map(AclUser::name).toList(), reply)),
            declareSubcommand("whoami", 2)
                    .summary("Returns the username of the connection.")
                    .handler(AclCommands::whoAmI)
        };
    }

    private static CommandBuilder declareSubcommand(String name, int arity) {
        return Command.named("acl|" + name)
                .arity(arity)
                .since("6.0.0")
                .flags(NOSCRIPT, LOADING, STALE);
    }

    private static CommandBuilder declareForAllNodes(String name, int arity) {
        return declareSubcommand(name, arity)
                .flags(ADMIN)
                .tips("request_policy:all_nodes", "response_policy:all_succeeded");
    }

    static void redactFrom(int first, Call call) {
        IntStream.range(first, call.count()).forEach(Client.of(call)::redact);
    }

    private static List<String> getArgumentsFrom(int first, Call call) {
        return IntStream.range(first, call.count()).mapToObj(i -> call.arg(i).toLatin1()).toList();
    }

    private static boolean hasOptionalArgument(Call call) {
        if (call.count() > 3) {
            throw Errors.subcommandSyntax(call);
        }
        return call.count() == 3;
    }

    private static void writeStrings(Collection<String> texts, Reply reply) {
        reply.array(texts.size());
        texts.forEach(text -> reply.bulk(Bytes.ofLatin1(text)));
    }

    private void listCategories(Call call, Db db, Reply reply) {
        if (!hasOptionalArgument(call)) {
            writeStrings(List.copyOf(AclCategories.getNames(table)), reply);
            return;
        }
        String category = call.arg(2).toLatin1().toLowerCase(Locale.ROOT);
        if (!AclCategories.exists(category, table)) {
            throw Errors.of("Unknown category '%.128s'".formatted(call.arg(2).toLatin1()));
        }
        writeStrings(
                table.declared().stream()
                        .filter(entry -> entry.aclCategories().contains(category))
                        .map(CommandEntry::name)
                        .toList(),
                reply);
    }

    private void setUser(Call call, Db db, Reply reply) {
        redactFrom(2, call);
        String name = call.arg(2).toLatin1();
        if (!RuleSyntax.isOneWord(name)) {
            throw Errors.of(INVALID_NAME_ERROR);
        }
        AclUser user = users.find(name);
        AclPermissions permissions =
                user == null ? users.createPermissions() : user.getPermissions().copy();
        String errorPrefix = "";
        try {
            for (String rule : RuleSyntax.joinSelectors(getArgumentsFrom(3, call))) {
                errorPrefix = "Error in ACL SETUSER modifier '" + rule + "': ";
                users.applyRule(permissions, rule);
            }
        } catch (RuleException e) {
            throw Errors.of(errorPrefix + e.reason());
        }
        users.setUser(name, permissions);
        reply.ok();
    }

    private void deleteUsers(Call call, Db db, Reply reply) {
        redactFrom(2, call);
        List<String> names = getArgumentsFrom(2, call);
        if (names.contains(UserRegistry.DEFAULT)) {
            throw Errors.of("The 'default' user cannot be removed");
        }
        reply.integer(users.deleteUsers(names));
    }

    private void getUser(Call call, Db db, Reply reply) {
        redactFrom(2, call);
        AclUser user = users.find(call.arg(2).toLatin1());
        if (user == null) {
            reply.nullValue();
            return;
        }
        AclPermissions permissions = user.getPermissions();
        reply.map(6);
        reply.bulk("flags");
        reply.set(permissions.getFlags().size());
        permissions.getFlags().forEach(reply::bulk);
        reply.bulk("passwords");
        writeStrings(permissions.getPasswords().getHashes(), reply);
        writeFields(permissions.getSelectors().getFirst(), reply);
        reply.bulk("selectors");
        reply.array(permissions.getSelectors().size() - 1L);
        for (AclSelector selector :
                permissions.getSelectors().subList(1, permissions.getSelectors().size())) {
            reply.map(3);
            writeFields(selector, reply);
        }
    }

    private static void writeFields(AclSelector selector, Reply reply) {
        reply.bulk("commands");
        reply.bulk(Bytes.ofLatin1(selector.commands().format()));
        reply.bulk("keys");
        reply.bulk(Bytes.ofLatin1(selector.keys().format()));
        reply.bulk("channels");
        reply.bulk(Bytes.ofLatin1(selector.channels().format()));
    }

    private static void whoAmI(Call call, Db db, Reply reply) {
        AclUser user = Client.of(call).user();
        if (user == null) {
            reply.nullValue();
        } else {
            reply.bulk(Bytes.ofLatin1(user.name()));
        }
    }

    private void dryRun(Call call, Db db, Reply reply) {
        redactFrom(4, call); // the arguments may be those of AUTH
        AclUser user = users.find(call.arg(2).toLatin1());
        if (user == null) {
            throw Errors.of("User '" + call.arg(2).toLatin1() + "' not found");
        }
        Invocation simulatedCall =
                invocations.create(
                        Client.of(call),
                        IntStream.range(3, call.count()).mapToObj(call::arg).toList());
        CommandEntry entry = simulatedCall.entryIfKnown();
        if (entry == null) {
            throw Errors.of("Command '" + call.arg(3).toLatin1() + "' not found");
        }
        if (!entry.acceptsArgumentCount(simulatedCall.count())) {
            throw Errors.wrongArity(entry.command());
        }
        AclDenial denial = new PermissionChecker().check(user.getPermissions(), simulatedCall);
        if (denial == null) {
            reply.ok();
        } else {
            reply.bulk(Bytes.ofLatin1(denial.formatExplanation(user, simulatedCall)));
        }
    }

    private void generatePassword(Call call, Db db, Reply reply) {
        long bits = hasOptionalArgument(call) ? call.asLong(2) : DEFAULT_PASSWORD_BITS;
        if (bits <= 0 || bits > MAX_PASSWORD_BITS) {
            throw Errors.of(
                    "ACL GENPASS argument must be the number of bits for the output password, a positive number up to "
                            + MAX_PASSWORD_BITS);
        }
        var bytes = new byte[Math.ceilDiv((int) bits, Byte.SIZE)];
        random.nextBytes(bytes);
        reply.bulk(HexFormat.of().formatHex(bytes).substring(0, Math.ceilDiv((int) bits, 4)));
    }

    private void runLogCommand(Call call, Db db, Reply reply) {
        if (!hasOptionalArgument(call)) {
            log.write(DEFAULT_LOG_ENTRIES, reply);
        } else if (call.is(2, "RESET")) {
            log.clear();
            reply.ok();
        } else {
            log.write(call.asLong(2), reply);
        }
    }
}

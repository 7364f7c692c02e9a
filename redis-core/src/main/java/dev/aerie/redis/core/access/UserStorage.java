package dev.aerie.redis.core.access;

import static dev.aerie.redis.api.setting.Setting.Trait.IMMUTABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.AtomicFile;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.DirectiveList;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.acl.AclPermissions;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.acl.CommandRules;
import dev.aerie.redis.core.acl.RuleException;
import dev.aerie.redis.core.acl.RuleSyntax;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Loads and saves users: in {@code aclfile}, or in {@code user} directives of the configuration.
 */
final class UserStorage {
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
    private static final int MAX_REPORTED_ERRORS = 20;

    private final SettingRegistry settings;
    private final Log log;
    private final UserRegistry users;
    private final Setting<String> aclFile;

    UserStorage(UserRegistry users, SettingRegistry settings, Log log) {
        this.settings = settings;
        this.log = log;
        this.users = users;
        aclFile =
                Setting.ofText("aclfile", "")
                        .with(IMMUTABLE)
                        .summary(
                                "The file of users that start-up and ACL LOAD read, and ACL SAVE writes.")
                        .declareIn(settings);
    }

    void loadAtStart() {
        List<Directive> directives = settings.declareList("user", new UserDirectives());
        if (aclFile.get().isEmpty()) {
            users.replaceAll(parseDirectives(directives));
            return;
        }
        if (!directives.isEmpty()) {
            throw directives
                    .getFirst()
                    .createError("users can be declared here or in an aclfile, but not in both");
        }
        try {
            load();
        } catch (CommandException e) {
            throw settings.createError(
                    aclFile, Bytes.ofLatin1(e.reply().substring("ERR ".length())).toString());
        }
    }

    private Map<String, AclPermissions> parseDirectives(List<Directive> directives) {
        Map<String, AclPermissions> declared = new HashMap<>();
        for (Directive directive : directives) {
            try {
                parseUser(toLatin1(directive.arguments()), declared);
            } catch (RuleException e) {
                throw directive.createError(
                        "Error in user declaration: " + Bytes.ofLatin1(e.reason()));
            }
        }
        return declared;
    }

    private static List<String> toLatin1(List<String> words) {
        return words.stream().map(word -> Bytes.of(word).toLatin1()).toList();
    }

    /** Reads a name and its rules. */
    private void parseUser(List<String> words, Map<String, AclPermissions> declared) {
        String name = words.getFirst();
        if (!RuleSyntax.isOneWord(name)) {
            throw new RuleException(AclCommands.INVALID_NAME_ERROR);
        }
        AclPermissions permissions = users.createPermissions();
        if (declared.put(name, permissions) != null) {
            throw new RuleException("Duplicate user '" + name + "' found");
        }
        for (String rule : RuleSyntax.joinSelectors(words.subList(1, words.size()))) {
            try {
                users.applyRule(permissions, rule);
            } catch (RuleException e) {
                // Any other invalid word could be a password, or a part of one.
                throw e.reason().equals(CommandRules.UNKNOWN)
                        ? new RuleException(
                                "Error in applying operation '" + rule + "': " + e.reason())
                        : e;
            }
        }
    }

    /** Replaces all users with those of the ACL file or, if it has an error, changes nothing. */
    void load() {
        Map<String, AclPermissions> declared = new HashMap<>();
        var errors = new ArrayList<String>();
        Iterator<String> lines = readFile().lines().iterator();
        for (int lineNumber = 1;
                lines.hasNext() && errors.size() < MAX_REPORTED_ERRORS;
                lineNumber++) {
            String line = lines.next();
            List<String> words =
                    RuleSyntax.splitWords(
                            line.substring(
                                    line.startsWith(BYTE_ORDER_MARK)
                                            ? BYTE_ORDER_MARK.length()
                                            : 0));
            if (words.isEmpty() || words.getFirst().startsWith("#")) {
                continue;
            }
            String location = getFileName() + ":" + lineNumber;
            if (words.size() < 2 || !words.getFirst().equalsIgnoreCase("user")) {
                errors.add(location + " should start with user keyword followed by the username. ");
                continue;
            }
            try {
                parseUser(words.subList(1, words.size()), declared);
            } catch (RuleException e) {
                errors.add(location + ": " + e.reason() + (e.reason().endsWith(".") ? " " : ". "));
            }
        }
        if (!errors.isEmpty()) {
            throw Errors.of(
                    String.join("", errors)
                            + "WARNING: ACL errors detected, no change to the previously active ACL rules was performed");
        }
        users.replaceAll(declared);
    }

    private String readFile() {
        String error;
        try (InputStream input = Files.newInputStream(getPath())) {
            Bytes content = Bytes.of(input.readNBytes(ConfigReader.MAX_TOTAL_BYTES + 1));
            if (content.length() > ConfigReader.MAX_TOTAL_BYTES) {
                error = "it is larger than " + (ConfigReader.MAX_TOTAL_BYTES >> 20) + " MB";
            } else if (content.indexOf('\0', 0) >= 0) {
                error = "it holds a NUL byte; save it as UTF-8";
            } else {
                return content.toLatin1();
            }
        } catch (IOException e) {
            error = Bytes.of(ConfigReader.describe(e)).toLatin1();
        }
        throw Errors.of("Error loading ACLs, opening file '" + getFileName() + "': " + error);
    }

    void save() {
        Path path = getPath();
        var content = new StringBuilder();
        users.getAll().forEach(user -> content.append(formatLine(user)).append('\n'));
        try {
            AtomicFile.replace(path, content.toString().getBytes(ISO_8859_1));
        } catch (IOException e) {
            log.warning("Saving the ACL file " + path + ": " + ConfigReader.describe(e));
            throw Errors.of(
                    "There was an error trying to save the ACLs. Please check the server logs for more information");
        }
    }

    private List<String> formatArguments(AclUser user) {
        String line = formatLine(user);
        String text = Bytes.ofLatin1(line).toString();
        if (!Bytes.of(text).toLatin1().equals(line)) {
            throw createUnwritableError(user, "its name and rules must be text in UTF-8");
        }
        return RuleSyntax.splitWords(text).stream().skip(1).toList();
    }

    /** The user's line, once it is known to read back with the same permissions. */
    private String formatLine(AclUser user) {
        String line = user.format();
        List<String> words = RuleSyntax.splitWords(line);
        Map<String, AclPermissions> readBack = new HashMap<>();
        try {
            parseUser(words.subList(1, words.size()), readBack);
        } catch (RuleException e) {
            throw createUnwritableError(user, e.reason());
        }
        AclPermissions permissions = readBack.get(user.name());
        if (permissions == null || !permissions.format().equals(user.getPermissions().format())) {
            throw createUnwritableError(
                    user, "its name is empty, or a rule in a selector ends with ')'");
        }
        return line;
    }

    private static CommandException createUnwritableError(AclUser user, String cause) {
        return Errors.of(
                "The user '" + user.name() + "' could not be read back from a file: " + cause);
    }

    private String getFileName() {
        return Bytes.of(aclFile.get()).toLatin1();
    }

    private Path getPath() {
        if (aclFile.get().isEmpty()) {
            throw Errors.of(
                    "This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to store users in the Redis configuration.");
        }
        return settings.resolve(aclFile.get());
    }

    /** The {@code user} directives, whose key is the user name. An ACL file replaces them. */
    private final class UserDirectives implements DirectiveList {
        @Override
        public List<List<String>> getEntries() {
            return aclFile.get().isEmpty()
                    ? users.getAll().stream().map(UserStorage.this::formatArguments).toList()
                    : List.of();
        }

        @Override
        public String getKey(List<String> entry) {
            return entry.getFirst();
        }

        @Override
        public List<String> normalizeEntry(List<String> entry) {
            Map<String, AclPermissions> declared = new HashMap<>();
            List<String> words = toLatin1(entry);
            try {
                parseUser(words, declared);
                AclPermissions permissions = Objects.requireNonNull(declared.get(words.getFirst()));
                if (words.getFirst().equals(UserRegistry.DEFAULT)
                        && permissions.getPasswords().acceptsAny()) {
                    users.withRequiredPassword(permissions);
                }
                return formatArguments(new AclUser(words.getFirst(), permissions));
            } catch (RuleException | CommandException _) {
                return entry; // invalid now, so it differs from every running user
            }
        }

        @Override
        public boolean isImplicit(List<String> entry) {
            return entry.getFirst().equals(UserRegistry.DEFAULT)
                    && entry.equals(
                            formatArguments(
                                    new AclUser(
                                            UserRegistry.DEFAULT, users.createImplicitDefault())));
        }

        @Override
        public boolean isOrdered() {
            return false;
        }
    }
}

package dev.aerie.redis.core.acl;

import dev.aerie.redis.api.bytes.Bytes;

/** An ACL user. Its identity is stable while its permissions are replaced. */
public final class AclUser {
    private final String name;
    private AclPermissions permissions;

    public AclUser(String name, AclPermissions permissions) {
        this.name = name;
        this.permissions = permissions;
    }

    /** The name, with one character for each byte. */
    public String name() {
        return name;
    }

    /** Whether any of the user's selectors grants read access to {@code key}. */
    public boolean mayReadKey(Bytes key) {
        return permissions.getSelectors().stream()
                .anyMatch(selector -> selector.keys().allows(key, AclPatterns.READ));
    }

    public AclPermissions getPermissions() {
        return permissions;
    }

    public void setPermissions(AclPermissions permissions) {
        this.permissions = permissions;
    }

    /** The user's line in ACL LIST and in files. */
    public String format() {
        return "user " + name + " " + permissions.format();
    }
}

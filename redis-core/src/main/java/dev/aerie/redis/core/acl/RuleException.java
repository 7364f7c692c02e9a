package dev.aerie.redis.core.acl;

/** Reports an invalid ACL rule. The reason never quotes the rule, which may hold a password. */
public final class RuleException extends RuntimeException {
    private final String reason;

    public RuleException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    static RuleException syntax() {
        return new RuleException("Syntax error");
    }

    public String reason() {
        return reason;
    }
}

package dev.aerie.redis.api.host;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.concurrent.CompletionStage;

/** Verifies the credentials of AUTH and HELLO, before the server checks its own passwords. */
@FunctionalInterface
public interface Authenticator {
    /** The result of one authenticator. */
    sealed interface Decision {
        Decision DENY = new Deny();
        Decision ABSTAIN = new Abstain();

        /** Logs the client in as the ACL user {@code userName}, which must exist and be enabled. */
        record Allow(String userName) implements Decision {}

        /** Fails with WRONGPASS, without asking other authenticators or checking passwords. */
        record Deny() implements Decision {}

        /** Defers to the next authenticator, and finally to the user's passwords. */
        record Abstain() implements Decision {}
    }

    /**
     * Starts the verification, on the server's thread. The client is blocked until the result
     * completes, so slow work belongs on another thread. An exception or a failed result denies.
     *
     * @param userName {@code default} if the client has sent only a password
     */
    CompletionStage<Decision> authenticate(Caller caller, Bytes userName, Bytes password);
}

package dev.aerie.redis.scripting;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class EvalTest extends ServerTest {
    private static final String SHA_OF_RETURN_1 = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";

    private Client eval(String script) {
        return client.send("EVAL", script, 0);
    }

    private void expectFailure(String script, String message) {
        assertThat(client.call("EVAL", script, 0).text())
                .matches("\\Q" + message + "\\E script: \\p{XDigit}{40}, on @user_script:\\d+\\.");
    }

    @Test
    void theReadOnlyVariantsReadButDoNotWrite() {
        String script = "return redis.call(ARGV[1], KEYS[1])";
        String sha = client.run("SET k 1").call("SCRIPT LOAD", script).text();
        client.send("EVAL_RO", script, 1, "k", "GET").expect("1");
        client.send("EVALSHA_RO", sha, 1, "k", "GET").expect("1");
        client.send("EVALSHA_RO", sha, 1, "k", "INCR")
                .expectErrorStarting("ERR Write commands are not allowed from read-only scripts");
    }

    @Test
    void scriptsRunAsUsualWithTheDebuggerOff() {
        client.send("SCRIPT DEBUG NO").expectOk().send("EVAL 'return 1' 0").expect(1);
    }

    @Test
    void passesKeysAndArgumentsAsBytes() {
        client.send("EVAL", "return {KEYS, ARGV, #ARGV[2]}", 1, "k", "a", "é")
                .expectArray(list("k"), list("a", "é"), 2);
        client.send("EVAL return 2 k")
                .expectError("ERR Number of keys can't be greater than number of args");
        client.send("EVAL return -1").expectError("ERR Number of keys can't be negative");
    }

    @Test
    void convertsResults() {
        eval("return {1.9, 'a', true, {2}, nil, 3}").expectArray(1, "a", 1, list(2));
        eval("return redis.status_reply('FINE\\r\\n+NO')").expectRaw("+FINE  +NO\r\n");
        eval("return redis.error_reply('MINE oops')").expectError("MINE oops");
        client.resp3();
        eval("redis.setresp(3) return {false, {double = 1.5}, {map = {a = 1}}}")
                .expectRaw("*3\r\n#f\r\n,1.5\r\n%1\r\n$1\r\na\r\n:1\r\n");
    }

    @Test
    void convertsRepliesInTheScriptsOwnProtocol() {
        client.run("HSET h f v", "ZADD z 1.5 m");
        eval("return {redis.call('HGETALL', 'h')[2], redis.call('ZSCORE', 'z', 'm'), tostring(redis.call('GET', 'none'))}")
                .expectArray("v", "1.5", "false");
        eval("redis.setresp(3) return {redis.call('HGETALL', 'h').map.f, redis.call('ZSCORE', 'z', 'm').double * 2, tostring(redis.call('GET', 'none'))}")
                .expectArray("v", 3, "nil");
        eval("return redis.call('ECHO', 2 ^ 53) .. ' ' .. redis.call('ECHO', 0.1)")
                .expect("9007199254740992 0.1");
    }

    @Test
    void aCommandsErrorIsCountedOnce() {
        client.run("SET k text");
        expectFailure(
                "return redis.call('INCR', 'k')", "ERR value is not an integer or out of range");
        assertThat(server.getInfoField("total_error_replies")).isEqualTo("1");
        assertThat(server.getInfoField("cmdstat_eval")).endsWith("failed_calls=1");
        eval("return select(2, pcall(redis.call, 'LPOP', 'k')):sub(1, 9)").expect("WRONGTYPE");
    }

    @Test
    void rejectsWhatScriptsMayNotDo() {
        expectFailure("redis.call('MULTI')", "ERR This Redis command is not allowed from script");
        expectFailure("redis.call('NOSUCH')", "ERR Unknown Redis command called from script");
        expectFailure(
                "#!lua flags=no-writes\nredis.call('DEL', 'k')",
                "ERR Write commands are not allowed from read-only scripts.");
        client.send("EVAL_RO", "redis.call('DEL', 'k')", 0)
                .expectErrorStarting("ERR Write commands are not allowed");
        client.send("EVAL_RO", "#!lua\nreturn 1", 0)
                .expectError("ERR Can not execute a script with write flag using *_ro command.");
    }

    @Test
    void namesAByteOrderMark() {
        eval("\uFEFFreturn 1")
                .expectError(
                        "ERR Error compiling script (new function): user_script:1: unexpected byte-order mark");
        client.send("FUNCTION LOAD", "\uFEFF#!lua name=a\n")
                .expectError(
                        "ERR Missing library metadata: the code starts with a byte-order mark");
    }

    @Test
    void theSandboxIsReadOnly() {
        expectFailure("x = 1", "ERR user_script:1: Attempt to modify a readonly table");
        expectFailure(
                "getmetatable('').__index.rep = nil",
                "ERR user_script:1: Attempt to modify a readonly table");
        expectFailure("rawset(server, 'call', 1)", "ERR Attempt to modify a readonly table");
        expectFailure(
                "return io",
                "ERR user_script:1: Script attempted to access nonexistent global variable 'io'");
    }

    @Test
    void runsWithItsCallersPermissions() {
        client.run("ACL SETUSER reader on nopass +eval +get ~open:*", "AUTH reader x");
        eval("return {redis.acl_check_cmd('GET', 'open:1'), redis.acl_check_cmd('GET', 'secret') or 0}")
                .expectArray(1, 0);
        eval("return redis.call('GET', 'secret')").expectErrorStarting("ERR ACL failure in script");
    }

    @Test
    void aCoroutineCanCallCommands() {
        eval("""
        local count = coroutine.wrap(function() while true do coroutine.yield(redis.call('INCR', 'n')) end end)
        return {count(), count(), count()}\
        """)
                .expectArray(1, 2, 3);
    }

    @Test
    void selectsADatabaseForItselfAlone() {
        eval("redis.call('SELECT', 1) return redis.call('SET', 'k', 'v')").expectOk();
        client.send("EXISTS k").expect(0);
        eval("return redis.call('EXISTS', 'k')").expect(0);
    }

    @Test
    void aBlockedClientSeesOnlyTheScriptsEnd() {
        Client waiter = server.sendBlocking("BLPOP q 0");
        eval("redis.call('LPUSH', 'q', 'first') return redis.call('LPUSH', 'q', 'last')").expect(2);
        waiter.expectArray("q", "last");
    }

    @Test
    void flagsDecideWhatRunsPastMaxmemory() {
        client.run("CONFIG SET maxmemory 1");
        eval("return redis.call('SET', 'k', 'v')").expectErrorStarting("OOM ");
        eval("redis.call('DEL', 'k') return redis.call('SET', 'k', 'v')").expectOk();
        eval("#!lua\nreturn 1").expectErrorStarting("OOM ");
        eval("#!lua flags=no-writes\nreturn 1").expect(1);
        eval("#!lua flags=allow-oom\r\nreturn redis.call('SET', 'k', 'v')").expectOk();
    }

    @Test
    void aScriptThatDoesNotWriteRunsDuringAWritePause() {
        client.run("CLIENT PAUSE 100000 WRITE");
        eval("#!lua flags=no-writes\nreturn 1").expect(1);
        Client paused = server.sendBlocking("EVAL 'return 2' 0");
        client.run("CLIENT UNPAUSE");
        paused.expect(2);
    }

    @Test
    void evalsGiveWayToNewerOnesButLoadedScriptsStay() {
        String loaded = client.call("SCRIPT LOAD", "return 'kept'").text();
        for (int i = 1; i <= 501; i++) {
            eval("return " + i).expect(i);
        }
        client.send("SCRIPT EXISTS", loaded.toUpperCase(Locale.ROOT), SHA_OF_RETURN_1)
                .expectArray(1, 0);
        assertThat(server.getInfoField("evicted_scripts")).isEqualTo("1");
        client.send("EVALSHA", loaded, 0).expect("kept");
        client.send("SCRIPT FLUSH").expectOk();
        client.send("EVALSHA", loaded, 0).expectErrorStarting("NOSCRIPT ");
        assertThat(server.getInfoField("used_memory_lua")).isEqualTo("0");
    }

    @Test
    void runawayScriptsEndInAnError() {
        client.run("CONFIG SET script-memory-limit 16mb");
        expectFailure(
                "local function f() return 1 + f() end return f()",
                "ERR user_script:1: stack overflow");
        expectFailure(
                "local t = {} while true do t = {t, redis.call('PING')} end",
                "ERR not enough memory");
        eval("local t = {} t[1], t[2] = t, t return t")
                .expectError("ERR the script's reply is larger than script-memory-limit");
        eval("return 1").expect(1);
    }
}

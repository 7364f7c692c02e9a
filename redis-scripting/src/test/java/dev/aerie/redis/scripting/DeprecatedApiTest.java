package dev.aerie.redis.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeprecatedApiTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"lua-enable-deprecated-api yes"};
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    return setfenv(function() return x end, {x = 'own'})() | own
                    local f = setfenv(function() return function() return x end end, {x = 'inherited'}) return f()() | inherited
                    local t = {} local function f() setfenv(1, t) x = 'set' end f() return t.x | set
                    local function g() setfenv(2, {x = 'caller'}) end local function f() g() return x end return f() | caller
                    local f = setfenv(function() local s for i = 1, 300000 do s = x end return s end, {x = 'hot'}) return f() | hot
                    return tostring(getfenv() == _G and getfenv(0) == _G and getfenv(pcall) == _G) | true
                    return select(2, pcall(setfenv, type, {})) | 'setfenv' cannot change environment of given object
                    return tostring(newproxy()) .. tostring(getmetatable(newproxy(false))) | userdata: <opaque>nil
                    local p = newproxy(true) getmetatable(p).__len = function() return 'size' end return #newproxy(p) | size
                    local p = newproxy(true) getmetatable(p).__index = {x = 'field'} return p.x | field
                    local p = newproxy(true) getmetatable(p).__eq = function() return 1 end return tostring(p == newproxy(p)) | true
                    """)
    void scriptReturns(String script, String expected) {
        client.send("EVAL", script, 0).expect(expected);
    }

    @Test
    void globalsStayReadOnly() {
        assertThat(client.call("EVAL", "getfenv().x = 1", 0).text()).contains("readonly table");
        assertThat(client.call("EVAL", "setfenv(0, {})", 0).text())
                .contains("cannot change environment");
        assertThat(client.call("EVAL", "getfenv(50)", 0).text()).contains("invalid level");
    }
}

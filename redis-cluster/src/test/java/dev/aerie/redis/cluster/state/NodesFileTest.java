package dev.aerie.redis.cluster.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.cluster.wire.Address;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodesFileTest {
    private static final String FILE =
"""
<a> 10.0.0.1:7000@17000,a.example,tls-port=7100,nodename=first,shard-id=<d> myself,master - 0 0 3 connected 0-5 9 [9->-<b>] [10-<-<b>]
<b> ::1:7001@17001,,tls-port=0,shard-id=<b> master,fail - 0 0 4 disconnected 10-16383
<c> :0@0,,tls-port=0,shard-id=<d> slave,noaddr,nofailover <a> 0 0 3 disconnected
vars currentEpoch 6 lastVoteEpoch 5
""";

    private static String withIds(String text) {
        return Pattern.compile("<([a-e])>").matcher(text).replaceAll(id -> id.group(1).repeat(40));
    }

    private static String rewritten(String text) {
        return new NodeFormatter(NodesFile.parse(withIds(text), false), time -> time).formatFile();
    }

    @Test
    void aFileIsWrittenAsItWasRead() {
        assertThat(rewritten(FILE)).isEqualTo(withIds(FILE));
    }

    @Test
    void aFileFromAnEditorIsReadLikeACleanOne() {
        assertThat(rewritten("\uFEFF" + FILE.replace("\n", " \r\n\r\n").replace(" - ", "\t-  ")))
                .isEqualTo(withIds(FILE));
        assertThat(rewritten(FILE.strip())).isEqualTo(withIds(FILE));
    }

    @Test
    void theOnePortOfAnOlderFileIsThatOfTheBusesKind() {
        String file =
                withIds(
                        "<a> 10.0.0.1:7000 myself,master - 0 0 0 connected\nvars currentEpoch 0 lastVoteEpoch 0");
        assertThat(NodesFile.parse(file, true).myself().address())
                .isEqualTo(new Address("10.0.0.1", 0, 7000, 17000));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
"""
10-16383 | 10-16384 | line 2: expected a number up to 16383
10-16383 | 5-16383 | line 2: a slot is listed twice
10-16383 | 20-10 | line 2: a slot range starts after its end
master,fail | master,flail | line 2: unknown flag: 'flail'
master,fail | myself,master | line 2: a second node
::1:7001@17001 | 7001 | line 2: expected ip:port@bus-port
0 0 4 disconnected 10-16383 | 0 | line 2: too few fields
0 0 4 | 0 0 99999999999999999999 | line 2: expected a number
<c> : | <b> : | line 3: a node is listed twice
<c> : | c : | line 3: expected an id
nofailover <a> | nofailover <e> | line 3: unknown node id
myself,master | master | line 4: no node has the flag 'myself'
lastVoteEpoch 5 | lastVote | line 4: a variable is missing
vars currentEpoch 6 lastVoteEpoch 5 | ' ' | line 4: the file ends without
""")
    void corruptionIsNamedWithItsLine(String intact, String damaged, String message) {
        assertThatThrownBy(() -> rewritten(FILE.replace(intact, damaged)))
                .isInstanceOf(NodesFile.CorruptFileException.class)
                .hasMessageStartingWith(message);
    }
}

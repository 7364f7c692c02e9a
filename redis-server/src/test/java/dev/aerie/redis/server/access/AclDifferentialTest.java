package dev.aerie.redis.server.access;

import dev.aerie.redis.testkit.differential.DifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class AclDifferentialTest extends DifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        8* ! ACL SETUSER $user $rule...
                        ! ACL SETUSER $user reset $keyRule $keyRule allcommands
                        ! ACL SETUSER $user [$rule] $badRule
                        12* ! ACL DRYRUN $user $tried
                        2* ACL GETUSER $user
                        ACL (LIST|USERS|WHOAMI|SAVE|LOAD)
                        ! ACL (CAT nothing|GENPASS 0)
                        ! ACL DELUSER $user [default]
                        ! AUTH default any
                        """)
                .since("8.8", workload -> workload.addAll("! ACL CAT"))
                .define("user", "ann|bob|eve")
                .define("name", "a|a1|b|b1|c")
                .define("keyRule", "~a*|%R~b*|%W~b*|%w~b1|%RW~c|%R~*|~?1")
                .define(
                        "rule",
                        """
                        $keyRule|allkeys|resetkeys|resetkeys|&a*|&b|allchannels|resetchannels|on|off\
                        |nopass|resetpass|>p{1..2}|<p1|skip-sanitize-payload|clearselectors|reset\
                        |+@all|-@all|+@read|-@read|+@write|-@write|+@STRING|-@slow|+@slow|-@fast\
                        |+@connection|-@dangerous|+get|-get|+SET|-set|+config|-config|+select|-select\
                        |'+config|get'|'-config|set'|'+select|1'|'+get|A'|'(+get ~c)'|'(+@write' '%W~a*)'\
                        """)
                .define(
                        "badRule",
                        "x|+nothing|-@nothing|'#12'|%X~a|%~a|'~a b'|'(on)'|'(+get'|'+get|'|'-get|a'|'+config|get|x'")
                .define(
                        "tried",
                        """
                        GET $name|SET $name v [GET]|MGET $name...|MSET $name v $name v|DEL $name...\
                        |COPY $name $name|STRLEN $name|APPEND $name v|LMOVE $name $name LEFT LEFT\
                        |SORT $name [STORE $name]|XREAD STREAMS $name 0|LMPOP #($name) LEFT\
                        |BITFIELD $name (GET u8 0|SET u8 0 1)|OBJECT ENCODING $name|SELECT {0..1}\
                        |CONFIG (GET hz|SET hz 1)|PUBLISH $name m|SPUBLISH $name m|SUBSCRIBE $name...|PSUBSCRIBE (a*|b|b*)\
                        |SSUBSCRIBE $name|UNSUBSCRIBE $name|AUTH x|PING|GET|NOTHING\
                        """)
                .alsoWith("acl-pubsub-default allchannels");
    }
}

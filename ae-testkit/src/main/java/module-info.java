import org.jspecify.annotations.NullMarked;

/** The contract suite that every ae backend passes. It is open, since JUnit runs it. */
@NullMarked
open module dev.aerie.ae.testkit {
    requires static transitive org.jspecify;
    requires dev.aerie.ae;
    requires jdk.management;
    requires org.assertj.core;
    requires transitive org.junit.jupiter.api;

    exports dev.aerie.ae.testkit;
}

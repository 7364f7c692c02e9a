package dev.aerie.ae.select;

import dev.aerie.ae.testkit.BackendContract;

final class SelectContractTest extends BackendContract {
    SelectContractTest() {
        super("select");
    }
}

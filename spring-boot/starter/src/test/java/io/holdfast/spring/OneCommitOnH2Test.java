package io.holdfast.spring;

import java.util.List;

/** With no property at all, Spring Boot starts H2 in memory. */
class OneCommitOnH2Test extends OneCommitContract {
    @Override
    List<String> emptyDatabase() {
        return List.of();
    }
}

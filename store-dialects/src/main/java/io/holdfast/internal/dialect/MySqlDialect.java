package io.holdfast.internal.dialect;

import io.holdfast.dialect.Product;
import io.holdfast.dialect.SessionSetting;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** MySQL. */
public final class MySqlDialect extends MySqlFamily {

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public boolean recognises(Product product) {
        return product.name().equals("MySQL") && !isMariaDb(product);
    }

    /** MySQL has no limit for transactions alone, so this ends an idle session too. */
    @Override
    public Optional<SessionSetting> silenceLimit(Duration limit) {
        return seconds("wait_timeout", limit);
    }

    /** Without the local state, the driver asks the server before each write whether the session is read-only. */
    @Override
    Map<String, String> batchingOptions() {
        return Map.of(
                "rewriteBatchedStatements",
                "true",
                "useLocalSessionState",
                "true",
                "useServerPrepStmts",
                "true",
                "cachePrepStmts",
                "true",
                "prepStmtCacheSize",
                "100",
                "prepStmtCacheSqlLimit",
                "8000");
    }
}

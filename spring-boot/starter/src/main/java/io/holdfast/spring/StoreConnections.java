package io.holdfast.spring;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/**
 * Where Holdfast's own threads get their connections. After an outage they must not wait for a pool whose users are waiting for
 * them, so HikariCP's pool gets a small twin. Of any other DataSource, Holdfast cannot know how it connects.
 */
final class StoreConnections implements AutoCloseable {
    private final @Nullable DataSource application;
    private final @Nullable Twin twin;

    StoreConnections(@Nullable DataSource bean) {
        this.application = bean instanceof TransactionAwareDataSourceProxy proxy ? proxy.getTargetDataSource() : bean;
        // By name, since an application may leave HikariCP out.
        this.twin = application != null && application.getClass().getName().equals("com.zaxxer.hikari.HikariDataSource")
                ? new Twin(application)
                : null;
    }

    Optional<DataSource> ofApplication() {
        return Optional.ofNullable(application);
    }

    @Nullable
    DataSource forHoldfast() {
        return twin == null ? application : twin.pool();
    }

    @Override
    public void close() {
        if (twin != null) {
            twin.close();
        }
    }

    /** Opens no connection until it is asked for one. */
    private static final class Twin extends HikariDataSource {
        /** The four that a node keeps, the row lock's and the vacuum's. */
        private static final int SIZE = 6;

        private final HikariConfig original;

        Twin(DataSource pool) {
            this.original = (HikariConfig) pool;
            HikariConfig config = new HikariConfig();
            original.copyStateTo(config);
            config.setPoolName("holdfast");
            config.setMaximumPoolSize(SIZE);
            config.setMinimumIdle(0);
            config.setLeakDetectionThreshold(0);
            config.copyStateTo(this);
        }

        DataSource pool() {
            return this;
        }

        /** The application may change its password while it runs. */
        @Override
        public Credentials getCredentials() {
            return original.getCredentials();
        }
    }
}

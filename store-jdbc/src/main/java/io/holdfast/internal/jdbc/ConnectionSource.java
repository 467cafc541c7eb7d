package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Dialect;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Where connections come from. */
interface ConnectionSource {

    static ConnectionSource of(Settings settings, DialectChoice choice) {
        if (settings.givenDataSource().orElse(null) instanceof DataSource given) {
            return new GivenSource(given);
        }
        return settings.find(Setting.STORE_URL).isPresent()
                ? new UrlSource(settings, choice.candidates())
                : new JndiSource(settings.text(Setting.DATA_SOURCE_JNDI_NAME));
    }

    Connection connect() throws SQLException;

    /** Says whether connections are borrowed from someone else's pool, and so should go back promptly. */
    boolean isPool();

    /** Lets go of the database, once all of the Store's connections are closed. */
    default void shutDown(Dialect dialect) {}
}

package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Dialect;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.Settings;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Connects through the driver that accepts {@code storeUrl}. */
final class UrlSource implements ConnectionSource {

    private static final int MAX_DRIVERS = 1000;

    private final String url;
    private final String description;
    private final List<String> driverClasses;
    private final Properties properties = new Properties();
    private final @Nullable ClassLoader applicationLoader =
            Thread.currentThread().getContextClassLoader();
    private volatile @Nullable Driver driver;

    UrlSource(Settings settings, List<Dialect> dialects) {
        this.url = settings.text(Setting.STORE_URL);
        this.description = settings.describeStore();
        Duration timeout = settings.millis(Setting.CALL_TIMEOUT_MILLIS);
        dialects.forEach(dialect -> properties.putAll(dialect.driverDefaults(url, timeout)));
        // Some drivers would let a property win over the URL.
        properties.keySet().removeIf(key -> url.matches("(?is).*[?&;:]" + Pattern.quote(key.toString()) + "=.*"));
        this.driverClasses = dialects.stream()
                .flatMap(dialect -> dialect.driverClass(url).stream())
                .toList();
        settings.find(Setting.STORE_USER).ifPresent(user -> properties.setProperty("user", user));
        settings.find(Setting.STORE_PASSWORD).ifPresent(password -> properties.setProperty("password", password));
    }

    @Override
    public Connection connect() throws SQLException {
        Connection connection = driver().connect(url, properties);
        if (connection == null) {
            throw noDriver();
        }
        return connection;
    }

    private Driver driver() {
        Driver found = driver;
        if (found == null) {
            found = Stream.<Supplier<Stream<Driver>>>of(
                            () -> driversOf(applicationLoader),
                            () -> driversOf(UrlSource.class.getClassLoader()),
                            DriverManager::drivers)
                    .flatMap(Supplier::get)
                    .filter(this::acceptsUrl)
                    .findFirst()
                    .orElseThrow(this::noDriver);
            driver = found;
        }
        return found;
    }

    private Stream<Driver> driversOf(@Nullable ClassLoader loader) {
        List<Driver> drivers = new ArrayList<>();
        Iterator<Driver> candidates = ServiceLoader.load(Driver.class, loader).iterator();
        for (int tries = 0; tries < MAX_DRIVERS; tries++) {
            try {
                if (!candidates.hasNext()) {
                    break;
                }
                drivers.add(candidates.next());
            } catch (ServiceConfigurationError e) {
                Database.LOG.log(Level.DEBUG, "Passing over a JDBC driver that does not load", e);
            }
        }
        for (String name : driverClasses) {
            try {
                Class<? extends Driver> type = Class.forName(name, true, loader).asSubclass(Driver.class);
                drivers.add(type.getConstructor().newInstance());
            } catch (ReflectiveOperationException | LinkageError e) {
                Database.LOG.log(Level.DEBUG, "Passing over a JDBC driver that does not load", e);
            }
        }
        return drivers.stream();
    }

    private boolean acceptsUrl(Driver candidate) {
        try {
            // A driver may log a URL that it cannot parse.
            return candidate.acceptsURL(Secrets.upToPassword(url));
        } catch (SQLException e) {
            return false;
        }
    }

    private StoreException noDriver() {
        return StoreException.misconfigured(
                "No JDBC driver accepts " + description + ". Check the URL's form, and put its driver on the class"
                        + " path: on the command line, give --driver; in WildFly, install the driver as module io.holdfast.drivers or use dataSourceJndiName.");
    }

    @Override
    public boolean isPool() {
        return false;
    }

    /** Frees an embedded database's files for other processes, unless this JVM still uses them. */
    @Override
    public void shutDown(Dialect dialect) {
        try (Connection last = connect()) {
            dialect.shutDown(last, other -> driver().connect(other, properties));
        } catch (SQLException e) {
            Database.LOG.log(Level.DEBUG, "The embedded database answered its shutdown", e);
        }
    }
}

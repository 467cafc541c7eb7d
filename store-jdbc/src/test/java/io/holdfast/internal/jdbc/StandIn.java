package io.holdfast.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Logger;

/**
 * H2 or HSQLDB in the place of a database that no build can run. The real Dialect is used: a driver in between replaces
 * only the SQL that the stand-in rejects, gives errors the vendor's codes, and stores bytes as the vendor would. That
 * proves the code's path, not that the vendor accepts the SQL.
 */
enum StandIn {
    ORACLE_ON_H2(Vendor.ORACLE, h2("Oracle;NON_KEYWORDS=VALUE"), """
            AS IDENTITY (ORDER) => AS IDENTITY
            SYS_EXTRACT_UTC(SYSTIMESTAMP)       => {utc}
            SYS_CONTEXT('USERENV', 'NLS_SORT')  => 'BINARY'
            ALTER SESSION SET NLS_SORT = BINARY => SELECT 0
            ALTER SESSION SET NLS_SORT = GERMAN => SELECT 0
            COMMIT WRITE IMMEDIATE WAIT         => COMMIT
            """),
    ORACLE_ON_HSQLDB(Vendor.ORACLE, hsqldb("ora"), """
            AS IDENTITY (ORDER) => AS IDENTITY
            SYS_CONTEXT('USERENV', 'NLS_SORT') => 'BINARY'
            COMMIT WRITE IMMEDIATE WAIT        => COMMIT
            """),
    SQLSERVER_ON_H2(Vendor.SQLSERVER, h2("MSSQLServer"), """
            DATALENGTH => LENGTH
            DATEDIFF_BIG(MILLISECOND, '19700101', SYSUTCDATETIME()) => {millis}
            @@LOCK_TIMEOUT                                          => LOCK_TIMEOUT()
            @@OPTIONS                                               => 0
            """),
    SQLSERVER_ON_HSQLDB(Vendor.SQLSERVER, hsqldb("mss"), """
            DATALENGTH => LENGTH
            DATEDIFF_BIG(MILLISECOND, '19700101', SYSUTCDATETIME()) => UNIX_MILLIS()
            @@LOCK_TIMEOUT                                          => 0
            SET LOCK_TIMEOUT                                        => VALUES
            @@OPTIONS                                               => 0
            """),
    DB2_ON_H2(Vendor.DB2, h2("DB2"), """
            AS IDENTITY (ORDER) => AS IDENTITY
            INLINE LENGTH 250 =>
            CURRENT TIMESTAMP - CURRENT TIMEZONE => {utc}
            SELECT CURRENT LOCK TIMEOUT          => SELECT LOCK_TIMEOUT() / 1000
            SET CURRENT LOCK TIMEOUT =           => SET LOCK_TIMEOUT 1000 *
            TABLE(MON_GET_HADR(NULL))            => MON_GET_HADR
            INLINE LENGTH 1500                   =>
            """),
    DB2_ON_HSQLDB(Vendor.DB2, hsqldb("db2"), """
            AS IDENTITY (ORDER) => AS IDENTITY
            INLINE LENGTH 250 =>
            CURRENT TIMESTAMP - CURRENT TIMEZONE => SYS_EXTRACT_UTC(CURRENT_TIMESTAMP)
            SYSIBM.SYSDUMMY1                     => (VALUES 0)
            SELECT CURRENT LOCK TIMEOUT          => SELECT 0
            SET CURRENT LOCK TIMEOUT =           => VALUES
            TABLE(MON_GET_HADR(NULL))            => MON_GET_HADR
            INLINE LENGTH 1500                   =>
            """),
    // Neither has a mode for the next three, so their types are replaced too.
    SYBASE_ON_H2(Vendor.SYBASE, h2("MSSQLServer"), """
            DATALENGTH => LENGTH
            UNITEXT => CLOB
            UNIVARCHAR                 => VARCHAR
            LOCK DATAROWS              =>
            GETUTCDATE()               => {utc}
            SET LOCK WAIT 1            => SET LOCK_TIMEOUT 1000
            SET LOCK WAIT 5            => SET LOCK_TIMEOUT 5000
            SET LOCK WAIT              => SET LOCK_TIMEOUT 15000
            @@textsize                 => 2147483647
            master.dbo.                =>
            SET DELAYED_COMMIT OFF     => SELECT 0
            SET DELAYED_COMMIT DEFAULT => SELECT 0
            """),
    INFORMIX_ON_H2(Vendor.INFORMIX, h2("Regular"), """
            LVARCHAR                                  => VARCHAR
            BIGSERIAL                                 => BIGINT GENERATED ALWAYS AS IDENTITY
            BYTE                                      => BLOB
            LOCK MODE ROW                             =>
            DBINFO('utc_current')                     => {millis} / 1000
            FROM 'informix'.systables WHERE tabid = 1 =>
            SET LOCK MODE TO WAIT                     => SET LOCK_TIMEOUT 1000 *
            SET LOCK MODE TO NOT WAIT                 => SET LOCK_TIMEOUT 0
            LAST COMMITTED                            =>
            SET ISOLATION TO COMMITTED READ           => SELECT 0
            SET LOG                                   => SELECT 0
            SET BUFFERED LOG                          => SELECT 0
            sysmaster:'informix'.                     =>
            """),
    MAXDB_ON_H2(Vendor.MAXDB, h2("Regular"), """
            DEFAULT SERIAL => GENERATED ALWAYS AS IDENTITY
            LONG UNICODE => CLOB
            FIXED(19) => NUMERIC(19)
            UNICODE   =>
            LONG BYTE => BLOB
            UTCDATE   => {utc}
            """);

    private static final String SCHEME = "jdbc:standin:";

    /** Each with its errors for a missing table and for a duplicate key. */
    private enum Vendor {
        ORACLE("42000/942", "23000/1"),
        SQLSERVER("S0002/208", "23000/2627"),
        DB2("42704/-204", "23505/-803"),
        SYBASE("ZZZZZ/208", "23000/2601"),
        INFORMIX("IX000/-206", "23000/-268"),
        MAXDB("I4004/-4004", "23000/200");

        private final String missing;
        private final String duplicate;

        Vendor(String missing, String duplicate) {
            this.missing = missing;
            this.duplicate = duplicate;
        }

        SQLException translate(SQLException error) {
            return switch (String.valueOf(error.getSQLState())) {
                case "42S02", "42S03", "42S04", "90079", "42501" -> ErrorMappingTest.error(missing, error.getMessage());
                case "23505" -> ErrorMappingTest.error(duplicate, error.getMessage());
                // SQL that the stand-in rejects must not pass for a missing table.
                case "42000", "42001", "42581" -> throw new AssertionError(error);
                default -> error;
            };
        }

        byte[] stored(byte[] bytes) {
            if (this == SYBASE) {
                int length = bytes.length;
                while (length > 0 && bytes[length - 1] == 0) {
                    length--;
                }
                return Arrays.copyOf(bytes, Math.max(1, length));
            }
            return this == ORACLE && bytes.length == 0 ? null : bytes;
        }
    }

    static {
        try {
            DriverManager.registerDriver(new StandInDriver());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private final Vendor vendor;
    private final String url;
    private final String replacements;

    StandIn(Vendor vendor, String url, String replacements) {
        this.vendor = vendor;
        this.url = url.formatted(name());
        this.replacements = replacements;
    }

    private static String h2(String mode) {
        return "jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=15000;MODE=" + mode;
    }

    private static String hsqldb(String syntax) {
        return "jdbc:hsqldb:mem:%s;sql.syntax_" + syntax + "=true";
    }

    String dialect() {
        return vendor.name().toLowerCase(Locale.ROOT);
    }

    Map<String, String> settings() {
        return Map.of("storeUrl", SCHEME + name(), "dialect", dialect());
    }

    private String replace(String sql) {
        String replaced = sql;
        for (String line : replacements.lines().toList()) {
            String[] pair = line.split("=>", -1);
            replaced = replaced.replace(pair[0].strip(), pair[1].strip());
        }
        return replaced.replace("{utc}", "DATEADD(MILLISECOND, {millis}, TIMESTAMP '1970-01-01 00:00:00')")
                .replace("{millis}", "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS BIGINT)");
    }

    private <T> T wrap(Class<T> type, Object real) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (arguments != null && method.getName().matches("prepareStatement|execute|executeQuery")) {
                arguments[0] = replace((String) arguments[0]);
            } else if (method.getName().equals("setBytes")) {
                arguments[1] = vendor.stored((byte[]) arguments[1]);
            }
            try {
                Object result = method.invoke(real, arguments);
                return result instanceof Statement ? wrap(method.getReturnType(), result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause() instanceof SQLException error ? vendor.translate(error) : e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(StandIn.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static final class StandInDriver implements Driver {
        @Override
        public boolean acceptsURL(String url) {
            return url.startsWith(SCHEME);
        }

        @Override
        public Connection connect(String url, Properties properties) throws SQLException {
            if (!acceptsURL(url)) {
                return null;
            }
            StandIn standIn = StandIn.valueOf(url.substring(SCHEME.length()));
            return standIn.wrap(Connection.class, DriverManager.getConnection(standIn.url));
        }

        @Override
        public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
            return new DriverPropertyInfo[0];
        }

        @Override
        public int getMajorVersion() {
            return 1;
        }

        @Override
        public int getMinorVersion() {
            return 0;
        }

        @Override
        public boolean jdbcCompliant() {
            return false;
        }

        @Override
        public Logger getParentLogger() throws SQLFeatureNotSupportedException {
            throw new SQLFeatureNotSupportedException();
        }
    }
}

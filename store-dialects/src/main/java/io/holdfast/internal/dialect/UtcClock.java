package io.holdfast.internal.dialect;

import io.holdfast.dialect.Dialect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.TimeZone;

/** A Dialect whose clock query gives a timestamp in UTC, with no zone. */
interface UtcClock extends Dialect {
    /** By default a driver would take the timestamp to be in the JVM's zone. */
    @Override
    default long readClock(ResultSet row) throws SQLException {
        Calendar utc = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC));
        return row.getTimestamp(1, utc).toInstant().toEpochMilli();
    }
}

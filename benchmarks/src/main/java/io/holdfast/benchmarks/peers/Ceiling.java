package io.holdfast.benchmarks.peers;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** What the store does with no messaging at all: one thread writes that many rows or records, and syncs once. */
final class Ceiling {

    private static final Duration WARM_UP = Duration.ofSeconds(2);
    private static final int FILE_BYTES = 32 << 20;

    private Ceiling() {}

    static Meter.Reading measure(Site site, int rows, int bytes, Duration time) throws Exception {
        return site.isFile() ? appends(site, rows, bytes, time) : inserts(site, rows, bytes, time);
    }

    /** The file is filled beforehand and written over, as the journals' are. */
    private static Meter.Reading appends(Site site, int records, int length, Duration time) throws Exception {
        Path path = Files.write(site.folder().resolve("appended"), new byte[FILE_BYTES]);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
            file.force(true);
            byte[] bytes = new byte[records * length];
            return repeat(records, time, () -> {
                ThreadLocalRandom.current().nextBytes(bytes);
                if (file.position() >= FILE_BYTES) {
                    file.position(0);
                }
                file.write(ByteBuffer.wrap(bytes));
                file.force(false);
            });
        }
    }

    private static Meter.Reading inserts(Site site, int rows, int length, Duration time) throws Exception {
        try (com.zaxxer.hikari.HikariDataSource pool = site.pool();
                Connection connection = pool.getConnection()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE ceiling_rows (id BIGINT PRIMARY KEY, body %s)"
                        .formatted(
                                site.url().startsWith("jdbc:postgresql:")
                                        ? "BYTEA"
                                        : site.url().startsWith("jdbc:mysql:") ? "MEDIUMBLOB" : "BLOB"));
            }
            connection.setAutoCommit(false);
            AtomicLong ids = new AtomicLong();
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO ceiling_rows VALUES (?, ?)")) {
                return repeat(rows, time, () -> {
                    for (int i = 0; i < rows; i++) {
                        byte[] body = new byte[length];
                        ThreadLocalRandom.current().nextBytes(body);
                        insert.setLong(1, ids.incrementAndGet());
                        insert.setBytes(2, body);
                        insert.addBatch();
                    }
                    insert.executeBatch();
                    connection.commit();
                });
            }
        }
    }

    private static Meter.Reading repeat(int pieces, Duration time, Meter.Step step) throws Exception {
        Meter meter = new Meter();
        meter.repeat(() -> {
            long start = System.nanoTime();
            step.take();
            meter.done(start, pieces);
        });
        Meter.Reading reading = meter.measure(WARM_UP, time);
        meter.finish();
        return reading;
    }
}

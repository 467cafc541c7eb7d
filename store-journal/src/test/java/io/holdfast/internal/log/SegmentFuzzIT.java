package io.holdfast.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.holdfast.internal.model.Bytes;
import io.holdfast.internal.model.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.params.provider.MethodSource;

/** An input is a segment. CONTRIBUTING.md has the command. */
class SegmentFuzzIT {
    static List<byte[]> seeds() throws IOException {
        Path file = Files.createTempFile("segment", ".log");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            Bytes key = Bytes.utf8("key");
            List<List<LogRecord>> frames = List.of(
                    List.of(LogRecord.of(
                            LogRecord.Kind.START, new Manifest(new UUID(1, 2), new TreeMap<>(Map.of(1, 99))).encode())),
                    List.of(
                            new LogRecord(LogRecord.Kind.PUT, key, Bytes.utf8("note"), List.of(Bytes.utf8("content"))),
                            LogRecord.retiring(1)),
                    List.of(LogRecord.deleting(new Entry(key, Bytes.EMPTY, new Location(1, 16), 30))),
                    List.of());
            List<byte[]> seeds = new ArrayList<>();
            for (List<LogRecord> records : frames) {
                new FrameWriter().write(channel, new Location(2, (int) channel.size()), (int) channel.size(), records);
                seeds.add(Files.readAllBytes(file));
            }
            return seeds;
        } finally {
            Files.delete(file);
        }
    }

    @MethodSource("seeds")
    @FuzzTest(maxDuration = "2m")
    void theReaderStaysInsideTheSegmentAndAcceptsOnlyWholeFrames(byte[] input) throws IOException {
        walk(input);
        walk(sealed(input));
    }

    private static void walk(byte[] segment) throws IOException {
        SegmentReader reader = new SegmentReader(
                (into, offset) -> into.put(0, segment, (int) offset, into.limit()), 2, segment.length, 64);
        for (int offset = 0; offset <= segment.length; offset++) {
            SegmentReader.Reading reading = reader.read(offset);
            if (reading.frame() != null) {
                assertThat(reading.end())
                        .isLessThanOrEqualTo(segment.length)
                        .isEqualTo(offset
                                + Frame.HEADER_BYTES
                                + reading.records().stream()
                                        .mapToInt(LocatedRecord::size)
                                        .sum());
            }
            LocatedRecord placed = reader.recordAt(offset);
            if (placed != null) {
                assertThat(placed.end()).isBetween(offset + 1, segment.length);
                interpret(placed, reader);
            }
        }
        assertThat(reader.wasSynced(segment.length)).isFalse();
        var unused = reader.wasSynced(0);
    }

    private static void interpret(LocatedRecord placed, SegmentReader reader) throws IOException {
        assertThat(reader.contentOf(placed) != null).isEqualTo(reader.hasSoundContent(placed));
        try {
            var unused = switch (placed.record().kind()) {
                case DELETE -> placed.record().deleted();
                case RETIRE -> placed.record().retired();
                default -> Manifest.in(placed);
            };
        } catch (StoreException e) {
            assertThat(e).hasMessageContaining("Upgrade Holdfast");
        }
    }

    /** Mends the checksums of the first frame and record, which a fuzzer would never get past. */
    private static byte[] sealed(byte[] input) {
        ByteBuffer bytes = ByteBuffer.wrap(input.clone());
        if (input.length >= 32) {
            bytes.putInt(12, Frame.checksum(new Location(2, 0), bytes, 0));
            int head = Math.max(0, Math.min(bytes.getInt(16), input.length - 32));
            bytes.putInt(28, Frame.checksum(new Location(2, 16), bytes.slice(16, 16 + head), head));
        }
        return bytes.array();
    }
}

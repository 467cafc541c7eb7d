package io.holdfast.internal.jdbc;

import static io.holdfast.internal.dialect.RowChange.delete;
import static io.holdfast.internal.dialect.RowChange.insert;
import static io.holdfast.internal.dialect.RowChange.update;

import io.holdfast.internal.dialect.RowChange;
import java.util.EnumSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every statement on the tables. Each has a name, by which the setting {@code statements.NAME} replaces it. */
enum Sql {
    READ_STORE("SELECT format_version, store_uuid FROM {prefix}STORE WHERE id = 1"),
    INSERT_STORE("INSERT INTO {prefix}STORE (id, format_version, store_uuid) VALUES (1, ?, ?)"),

    // Row 1 is where format 1 kept the lease: see FormatUpgrade.
    INSERT_LEASE("""
            INSERT INTO {prefix}LEASE (id, epoch, token, expires_at, last_batch, last_seq, inquiries)
            VALUES (2, 0, 'none', 0, 0, 0, 0)"""),
    READ_HOLDER("""
            SELECT holder, holder_process, holder_instance, holder_session, epoch, expires_at, journal_node, journal_token
            FROM {prefix}LEASE WHERE {lease_row}"""),
    READ_FENCE("SELECT epoch, token, last_batch, last_seq FROM {prefix}LEASE WHERE {lease_row}"),
    CLAIM_LEASE("""
            UPDATE {prefix}LEASE SET holder = ?, holder_process = ?, holder_instance = ?, epoch = epoch + 1
             WHERE {lease_row} AND epoch = ? AND expires_at = ?"""),
    SET_TOKEN("UPDATE {prefix}LEASE SET token = ? WHERE {lease_row}"),
    LOCK_LEASE("""
            UPDATE {prefix}LEASE SET expires_at = expires_at + 1
             WHERE {lease_row} AND epoch = ? AND token = ? AND holder IS NOT NULL"""),
    SET_SESSION("UPDATE {prefix}LEASE SET holder_session = ? WHERE {lease_row}"),
    MARK_JOURNAL("UPDATE {prefix}LEASE SET journal_node = ?, journal_token = ? WHERE {lease_row}"),
    SHORTEN_LEASE("UPDATE {prefix}LEASE SET expires_at = ? WHERE {lease_row} AND epoch = ? AND expires_at = ?"),
    SET_EXPIRY("UPDATE {prefix}LEASE SET expires_at = ? WHERE {lease_row}"),
    RELEASE_LEASE("""
            UPDATE {prefix}LEASE SET holder = NULL, holder_process = NULL, holder_instance = NULL, expires_at = 0
             WHERE {lease_row} AND epoch = ? AND token = ?"""),
    FENCE(update(
            "{prefix}LEASE",
            "last_batch, last_seq",
            "{lease_row} AND epoch = ? AND token = ? AND last_batch = ? AND holder IS NOT NULL")),
    INQUIRE("UPDATE {prefix}LEASE SET inquiries = inquiries + 1 WHERE {lease_row}"),
    READ_INQUIRIES("SELECT inquiries FROM {prefix}LEASE WHERE {lease_row}"),

    INSERT_EPOCH("INSERT INTO {prefix}EPOCH (epoch, token, last_batch) VALUES (?, ?, ?)"),
    READ_EPOCH("SELECT last_batch FROM {prefix}EPOCH WHERE epoch = ? AND token = ?"),
    DELETE_EPOCHS("DELETE FROM {prefix}EPOCH WHERE epoch >= ? AND epoch <= ?"),

    FIND_DESTINATION("SELECT id FROM {prefix}DESTINATION WHERE digest = ?"),
    LAST_DESTINATION("SELECT MAX(id) FROM {prefix}DESTINATION"),
    LIST_DESTINATIONS("SELECT id, kind, name_utf8 FROM {prefix}DESTINATION ORDER BY id"),
    INSERT_DESTINATION("INSERT INTO {prefix}DESTINATION (id, digest, kind, horizon, name_utf8) VALUES (?, ?, ?, 0, ?)"),
    READ_DESTINATION("SELECT id, kind, name_utf8 FROM {prefix}DESTINATION WHERE id = ?"),
    DELETE_DESTINATION("DELETE FROM {prefix}DESTINATION WHERE digest = ?"),
    READ_HORIZON("SELECT horizon FROM {prefix}DESTINATION WHERE digest = ?"),
    MOVE_HORIZON(update("{prefix}DESTINATION", "horizon", "id = ?")),
    LOWER_HORIZONS("UPDATE {prefix}DESTINATION SET horizon = ? WHERE horizon > ?"),

    INSERT_MESSAGE(insert(
            "{prefix}MESSAGE",
            "destination_id, priority, seq, message_id, sent_at, due_at, expires_at,"
                    + " group_key, delivery_count, body_id, body_length, headers, body")),
    PAGE_MESSAGES("""
            SELECT seq, message_id, sent_at, due_at, expires_at, group_key, delivery_count, branch_key,
                   body_id, body_length, headers, body
              FROM {prefix}MESSAGE
             WHERE destination_id = ? AND priority = ? AND seq > ? AND seq <= ?
             ORDER BY destination_id, priority, seq"""),
    FIRST_MESSAGE("SELECT seq FROM {prefix}MESSAGE WHERE destination_id = ? ORDER BY destination_id, priority, seq"),
    DELETE_MESSAGE(delete("{prefix}MESSAGE", "destination_id = ? AND priority = ? AND seq = ? AND branch_key IS NULL")),
    COUNT_DELIVERY(update("{prefix}MESSAGE", "delivery_count", "destination_id = ? AND priority = ? AND seq = ?")),
    HOLD_MESSAGE(update(
            "{prefix}MESSAGE", "branch_key", "destination_id = ? AND priority = ? AND seq = ? AND branch_key IS NULL")),
    DELETE_HELD(delete("{prefix}MESSAGE", "branch_key = ? AND destination_id = ? AND priority = ? AND seq = ?")),
    DELETE_ORPHAN(
            delete("{prefix}MESSAGE", "destination_id = ? AND priority = ? AND seq = ? AND branch_key IS NOT NULL")),
    RELEASE_HELD(update(
                    "{prefix}MESSAGE",
                    "branch_key, delivery_count",
                    "branch_key = ? AND destination_id = ? AND priority = ? AND seq = ?")
            .with("branch_key", "NULL")),
    PROBE_MESSAGE("SELECT seq FROM {prefix}MESSAGE WHERE destination_id = ? AND priority = ? AND seq = ?"),
    LOCATE_MESSAGE("SELECT destination_id, priority, seq FROM {prefix}MESSAGE WHERE message_id = ?"),
    COUNT_MESSAGES("""
            SELECT destination_id, priority, COUNT(*), SUM(CASE WHEN branch_key IS NULL THEN 0 ELSE 1 END), MIN(sent_at)
              FROM {prefix}MESSAGE
            GROUP BY destination_id, priority"""),
    WEIGH_MESSAGES("SELECT SUM(body_length * 1.0), COUNT(*) FROM {prefix}MESSAGE"),

    INSERT_TIMER(insert("{prefix}TIMER", "fire_at, seq, destination_id, priority")),
    PAGE_TIMERS("""
            SELECT fire_at, seq, destination_id, priority FROM {prefix}TIMER
            WHERE fire_at >= ? AND (fire_at > ? OR seq > ?) ORDER BY fire_at, seq"""),
    DELETE_TIMER(delete("{prefix}TIMER", "fire_at = ? AND seq = ?")),

    INSERT_SUBSCRIPTION("INSERT INTO {prefix}SUBSCRIPTION (id, state, content) VALUES (?, ?, ?)"),
    LIST_SUBSCRIPTIONS("SELECT id, state, content FROM {prefix}SUBSCRIPTION ORDER BY id"),
    DELETE_SUBSCRIPTION("DELETE FROM {prefix}SUBSCRIPTION WHERE id = ?"),

    INSERT_DEDUP(insert("{prefix}DEDUP", "dedup_key, keep_until")),
    READ_DEDUP("SELECT keep_until FROM {prefix}DEDUP WHERE dedup_key = ?"),
    READ_DEDUPS("SELECT dedup_key, keep_until FROM {prefix}DEDUP WHERE dedup_key IN (?%s)"
            .formatted(", ?".repeat(DedupTable.KEYS_AT_ONCE - 1))),
    PAGE_DEDUPS("SELECT dedup_key, keep_until FROM {prefix}DEDUP WHERE dedup_key > ? ORDER BY dedup_key"),
    DELETE_DEDUP(delete("{prefix}DEDUP", "dedup_key = ?")),
    OLD_DEDUPS("SELECT dedup_key FROM {prefix}DEDUP WHERE keep_until <= ? ORDER BY keep_until, dedup_key"),
    SWEEP_DEDUP("DELETE FROM {prefix}DEDUP WHERE dedup_key = ? AND keep_until <= ?"),

    INSERT_BODY("INSERT INTO {prefix}BODY (id, refs, keep_until) VALUES (?, 0, ?)"),
    ABANDON_BODY("UPDATE {prefix}BODY SET keep_until = 0 WHERE id = ?"),
    INSERT_SHARED_BODY(insert("{prefix}BODY", "id, refs, keep_until").with("keep_until", "0")),
    REFER_TO_BODY(update("{prefix}BODY", "refs, keep_until", "id = ? AND refs >= 0")
            .with("refs", "refs + ?")
            .with("keep_until", "0")),
    UNUSED_BODIES("SELECT id FROM {prefix}BODY WHERE refs <= 0 AND keep_until <= ? ORDER BY refs, id"),
    CONDEMN_BODY("UPDATE {prefix}BODY SET refs = refs - 1 WHERE id = ? AND refs <= 0"),
    DELETE_UNUSED_BODY(delete("{prefix}BODY", "id = ? AND refs = 0")),
    DELETE_BODY("DELETE FROM {prefix}BODY WHERE id = ?"),

    INSERT_CHUNK(insert("{prefix}CHUNK", "owner_id, chunk_no, content")),
    READ_CHUNK("SELECT content FROM {prefix}CHUNK WHERE owner_id = ? AND chunk_no = ?"),
    DELETE_CHUNKS(delete("{prefix}CHUNK", "owner_id = ?")),
    DELETE_UNUSED_CHUNKS(
            delete("{prefix}CHUNK", "owner_id = ? AND NOT EXISTS (SELECT id FROM {prefix}BODY WHERE id = ?)")),

    INSERT_BRANCH(insert("{prefix}BRANCH", "branch_key, xid, state, node_name, prepared_at, content_length, content")
            .with("state", "'PREPARED'")),
    READ_BRANCH(
            "SELECT node_name, prepared_at, state, content_length, content FROM {prefix}BRANCH WHERE branch_key = ?"),
    LIST_BRANCHES("SELECT xid, node_name, prepared_at, state FROM {prefix}BRANCH"),
    DELETE_BRANCH(
            delete("{prefix}BRANCH", "branch_key = ? AND node_name = ? AND prepared_at = ? AND state = 'PREPARED'")),
    MARK_BRANCH(update(
            "{prefix}BRANCH", "state", "branch_key = ? AND node_name = ? AND prepared_at = ? AND state = 'PREPARED'")),
    PROBE_BRANCH("SELECT state FROM {prefix}BRANCH WHERE branch_key = ?"),
    FORGET_BRANCH("DELETE FROM {prefix}BRANCH WHERE branch_key = ? AND state <> 'PREPARED'"),

    INSERT_POST(insert("{prefix}INBOX", "writer_id, post_no, content_length, content")),
    PAGE_POSTS("SELECT writer_id, post_no, content_length, content FROM {prefix}INBOX ORDER BY writer_id, post_no"),
    PAGE_WRITERS_POSTS("""
            SELECT writer_id, post_no, content_length, content FROM {prefix}INBOX
            WHERE writer_id = ? AND post_no > ? AND post_no <= ? ORDER BY writer_id, post_no"""),
    WEIGH_POSTS("SELECT SUM(content_length * 1.0), COUNT(*) FROM {prefix}INBOX"),
    LAST_POSTS("SELECT writer_id, MAX(post_no) FROM {prefix}INBOX GROUP BY writer_id ORDER BY writer_id"),
    PROBE_POST("SELECT post_no FROM {prefix}INBOX WHERE writer_id = ? AND post_no = ?"),
    DELETE_POST(delete("{prefix}INBOX", "writer_id = ? AND post_no = ?")),

    PAGE_SENDS("""
            SELECT id, {length}(properties), {length}(body) FROM {prefix}SEND WHERE id > ? ORDER BY id"""),
    READ_SENDS("""
            SELECT id, destination, destination_type, jms_type, correlation_id, group_id, dedup_id, priority, delay_millis,
              properties, body
            FROM {prefix}SEND WHERE id IN (?%s) ORDER BY id""".formatted(", ?".repeat(SendTable.IDS_AT_ONCE - 1))),
    PROBE_SEND("SELECT id FROM {prefix}SEND WHERE id = ?"),
    DELETE_SEND(delete("{prefix}SEND", "id = ?")),

    INSERT_WRITER("INSERT INTO {prefix}WRITER (writer_id, last_batch, inquiries) VALUES (?, 0, 0)"),
    ADVANCE_WRITER("UPDATE {prefix}WRITER SET last_batch = ? WHERE {row_of_writer ?} AND last_batch = ?"),
    INQUIRE_WRITER("UPDATE {prefix}WRITER SET inquiries = inquiries + 1 WHERE writer_id = ?"),
    READ_WRITER("SELECT last_batch FROM {prefix}WRITER WHERE writer_id = ?"),
    LIST_WRITERS("SELECT writer_id FROM {prefix}WRITER"),
    DELETE_WRITER("DELETE FROM {prefix}WRITER WHERE writer_id = ?"),

    INSERT_NODE("""
            INSERT INTO {prefix}MEMBER
            (instance_id, node_name, release_name, can_be_master, seen_at, expires_at, session_id, beats, generation)
            VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0)"""),
    RENEW_NODE(
            "UPDATE {prefix}MEMBER SET beats = beats + 1, seen_at = ?, expires_at = ?, session_id = ? WHERE instance_id = ?"),
    ATTACH_NODE("UPDATE {prefix}MEMBER SET generation = ? WHERE instance_id = ?"),
    DETACH_NODE("UPDATE {prefix}MEMBER SET generation = 0 WHERE instance_id = ? AND generation = ?"),
    LIVE_NODES("""
            SELECT node_name, instance_id, seen_at, can_be_master, release_name, session_id, generation
            FROM {prefix}MEMBER WHERE expires_at > ?"""),
    OLD_NODES("SELECT instance_id FROM {prefix}MEMBER WHERE expires_at < ?"),
    DELETE_NODE("DELETE FROM {prefix}MEMBER WHERE instance_id = ?"),

    INSERT_GRANT(insert(
                    "{prefix}GRANT",
                    "instance_id, grant_no, state, destination_id, priority, seq, content_length, content")
            .with("state", "'OPEN'")),
    PAGE_GRANTS("""
            SELECT g.grant_no, g.state, g.destination_id, g.priority, g.seq, g.content_length, g.content, m.seq AS found_seq,
            m.message_id, m.sent_at, m.due_at, m.expires_at, m.group_key, m.delivery_count, m.branch_key, m.body_id, m.body_length, m.headers, m.body
            FROM {prefix}GRANT g {message_of_grant}
            WHERE g.instance_id = ? AND g.grant_no > ? ORDER BY g.instance_id, g.grant_no"""),
    LIST_GRANTEES("SELECT DISTINCT instance_id FROM {prefix}GRANT"),
    MARK_GRANT(update("{prefix}GRANT", "state", "instance_id = ? AND grant_no = ? AND state = 'OPEN'")),
    PROBE_GRANT("SELECT state FROM {prefix}GRANT WHERE instance_id = ? AND grant_no = ?"),
    DELETE_GRANT(delete("{prefix}GRANT", "instance_id = ? AND grant_no = ?")),

    INSERT_FACT("INSERT INTO {prefix}REGISTER (digest, revision, key_utf8, value_utf8) VALUES (?, ?, ?, ?)"),
    REPLACE_FACT("UPDATE {prefix}REGISTER SET revision = ?, value_utf8 = ? WHERE digest = ? AND revision < ?"),
    READ_FACT("SELECT key_utf8, revision, value_utf8 FROM {prefix}REGISTER WHERE digest = ?"),
    LIST_FACTS("SELECT key_utf8, revision, value_utf8 FROM {prefix}REGISTER"),

    INSERT_MUTEX("INSERT INTO {prefix}MUTEX (id, tries) VALUES (1, 0)"),
    READ_MUTEX("SELECT id FROM {prefix}MUTEX WHERE id = 1"),
    LOCK_MUTEX("UPDATE {prefix}MUTEX SET tries = tries + 1 WHERE id = 1"),

    READ_OLD_LEASE("""
            SELECT holder, holder_process, epoch, token, expires_at, last_batch, last_seq, journal_node, journal_token
            FROM {prefix}LEASE WHERE id = 1"""),
    READ_OLD_NODES("SELECT node_name FROM {prefix}NODE WHERE expires_at > ?"),
    END_OLD_EPOCH("UPDATE {prefix}LEASE SET epoch = epoch + 1 WHERE id = 1 AND epoch = ? AND expires_at = ?"),
    CLOSE_OLD_LEASE("""
            UPDATE {prefix}LEASE SET holder = ?, holder_process = ?, holder_instance = ?, holder_session = ?, token = ?,
            expires_at = ?, journal_node = ?, journal_token = ? WHERE id = 1"""),
    CARRY_LEASE("""
            UPDATE {prefix}LEASE SET epoch = ?, last_batch = ?, last_seq = ?, journal_node = ?, journal_token = ?
             WHERE {lease_row}"""),
    SET_FORMAT("UPDATE {prefix}STORE SET format_version = ? WHERE id = 1");

    private final String standard;

    @SuppressWarnings("ImmutableEnumChecker") // Nothing changes its lists.
    private final @Nullable RowChange rowChange;

    Sql(String standard) {
        this.standard = standard;
        this.rowChange = null;
    }

    /** For a statement that a Batch runs for many rows. */
    Sql(RowChange rowChange) {
        this.standard = rowChange.text();
        this.rowChange = rowChange;
    }

    Optional<RowChange> rowChange() {
        return Optional.ofNullable(rowChange);
    }

    String standard() {
        return standard;
    }

    /** Says whether the query always runs with the Dialect's row limit. */
    boolean isPaged() {
        return EnumSet.of(
                        PAGE_MESSAGES,
                        FIRST_MESSAGE,
                        PAGE_TIMERS,
                        PAGE_DEDUPS,
                        OLD_DEDUPS,
                        UNUSED_BODIES,
                        PAGE_POSTS,
                        PAGE_WRITERS_POSTS,
                        PAGE_SENDS,
                        PAGE_GRANTS)
                .contains(this);
    }
}

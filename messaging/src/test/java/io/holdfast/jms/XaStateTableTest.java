package io.holdfast.jms;

import static io.holdfast.jms.TestNode.QUEUE;
import static io.holdfast.testkit.Samples.xid;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.model.BranchId;
import io.holdfast.internal.model.InboxChange;
import io.holdfast.internal.model.InboxEntry;
import io.holdfast.internal.store.Store;
import io.holdfast.testkit.Poster;
import io.holdfast.testkit.StoreFixture;
import jakarta.jms.XAJMSContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every verb in every state, after tables 6-2 (association) and 6-4 (branch) of the XA specification. */
@Timeout(120)
class XaStateTableTest {
    /**
     * A cell is the answer, and after a colon the next state if that is another. Where the specification has a blank,
     * the answer is PROTO, or the code that the verb's own page names: NOTA, DUPID or RB. A star marks where Holdfast
     * accepts a call instead, for the reasons in docs/reference/api.md.
     */
    private static final String TABLE = """
            state       START      JOIN      RESUME     END      SUSPEND      FAIL       PREPARE     ONE_PHASE    COMMIT       ROLLBACK        FORGET
            ABSENT      OK:ACTIVE  NOTA      NOTA       NOTA     NOTA         NOTA       NOTA        NOTA         NOTA         NOTA            NOTA
            ACTIVE      DUPID      PROTO     PROTO      OK:IDLE  OK:SUSPENDED OK:FAILED  PROTO       PROTO        PROTO        OK*:ABSENT      NOTA
            SUSPENDED   DUPID      PROTO     OK:ACTIVE  OK:IDLE  PROTO        OK:FAILED  PROTO       PROTO        PROTO        OK*:ABSENT      NOTA
            IDLE        DUPID      OK:ACTIVE PROTO      PROTO    PROTO        PROTO      OK:PREPARED OK:COMMITTED PROTO        OK:ABSENT       NOTA
            JOINED_IDLE DUPID      OK:ACTIVE PROTO      OK*      PROTO        OK*:FAILED OK:PREPARED OK:COMMITTED PROTO        OK:ABSENT       NOTA
            SHARED      DUPID      OK:ACTIVE PROTO      PROTO    PROTO        PROTO      PROTO       PROTO        PROTO        OK*:ABSENT      NOTA
            DOOMED      DUPID      RB        RB         RB:FAILED RB:FAILED   OK:FAILED  RB:ABSENT   RB:ABSENT    PROTO        OK*:ABSENT      NOTA
            FAILED      DUPID      RB        RB         PROTO    PROTO        PROTO      RB:ABSENT   RB:ABSENT    PROTO        OK:ABSENT       NOTA
            PREPARED    DUPID      PROTO     PROTO      PROTO    PROTO        PROTO      PROTO       PROTO        OK:COMMITTED OK:ABSENT       NOTA
            ELSEWHERE   DUPID      PROTO     PROTO      PROTO    PROTO        PROTO      PROTO       PROTO        OK:COMMITTED OK:ABSENT       NOTA
            HEURISTIC   DUPID      PROTO     PROTO      PROTO    PROTO        PROTO      PROTO       PROTO        HEURRB       HEURRB          OK:ABSENT
            """;

    private static final Map<Integer, String> CODES = Map.of(
            XAException.XAER_NOTA, "NOTA",
            XAException.XAER_PROTO, "PROTO",
            XAException.XAER_DUPID, "DUPID",
            XAException.XA_RBROLLBACK, "RB",
            XAException.XA_HEURRB, "HEURRB");

    private enum Verb {
        START,
        JOIN,
        RESUME,
        END,
        SUSPEND,
        FAIL,
        PREPARE,
        ONE_PHASE,
        COMMIT,
        ROLLBACK,
        FORGET
    }

    private enum State {
        ABSENT,
        ACTIVE,
        SUSPENDED,
        IDLE,
        /** Idle, seen from a resource that joined it and has ended. */
        JOINED_IDLE,
        /** This resource has ended, and another is still active. */
        SHARED,
        /** This resource is active, and another has ended with TMFAIL. */
        DOOMED,
        FAILED,
        PREPARED,
        /** Prepared by the other node. */
        ELSEWHERE,
        HEURISTIC,
        /** Absent, with its message delivered. */
        COMMITTED
    }

    private final Map<String, String> store = TestNode.memoryDerby();
    private final TestNode master = new TestNode(store).awaitRole("MASTER");
    private final TestNode standby = new TestNode(store).awaitRole("STANDBY");
    private final StoreFixture operator = new StoreFixture(store);
    private final Store direct = operator.open();

    @AfterEach
    void close() {
        operator.close();
        standby.close();
        master.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyVerbInEveryState(boolean onMaster) throws XAException {
        List<String[]> rows = TABLE.lines().map(line -> line.split(" +")).toList();
        List<String> committed = new ArrayList<>();
        SoftAssertions softly = new SoftAssertions();
        for (String[] row : rows.subList(1, rows.size())) {
            assertThat(row).hasSize(Verb.values().length + 1);
            for (int column = 1; column < row.length; column++) {
                State from = State.valueOf(row[0]);
                Verb verb = Verb.valueOf(rows.get(0)[column]);
                String[] cell = row[column].replace("*", "").split(":", -1);
                State to = cell.length == 1 ? from : State.valueOf(cell[1]);
                Case one = new Case(verb + " when " + from, onMaster);
                one.reach(from);

                String answer = one.answer(one.resource, verb);

                softly.assertThat(answer).as(one.name).isEqualTo(cell[0]);
                softly.assertThat(one.isListed())
                        .as("listed after " + one.name)
                        .isEqualTo(List.of(State.PREPARED, State.ELSEWHERE, State.HEURISTIC)
                                .contains(to));
                softly.assertThat(one.finish(to)).as("after " + one.name).isEqualTo(finishOf(to));
                if (finishOf(to).endsWith("COMMIT=OK") || to == State.COMMITTED) {
                    committed.add(one.name);
                }
            }
        }
        softly.assertAll();
        // The inbox keeps no order between two writers, so the test counts.
        List<String> delivered = new ArrayList<>();
        await().until(() -> {
            delivered.addAll(master.drain());
            return delivered.size() >= committed.size() && master.count("HF_INBOX") == 0;
        });
        delivered.addAll(master.drain());
        assertThat(delivered).containsExactlyInAnyOrderElementsOf(committed);
    }

    /** The calls that end a branch in that state, with answers that tell it from the other states. */
    private static String finishOf(State state) {
        return switch (state) {
            case ABSENT, COMMITTED -> "ROLLBACK=NOTA";
            case ACTIVE -> "SUSPEND=OK END=OK PREPARE=OK COMMIT=OK";
            case SUSPENDED -> "RESUME=OK END=OK PREPARE=OK COMMIT=OK";
            case IDLE, JOINED_IDLE -> "PREPARE=OK COMMIT=OK";
            case SHARED -> "JOIN=OK END=OK PREPARE=OK COMMIT=OK";
            case DOOMED -> "END=RB PREPARE=RB";
            case FAILED -> "SUSPEND=PROTO PREPARE=RB";
            case PREPARED, ELSEWHERE -> "COMMIT=OK";
            case HEURISTIC -> "COMMIT=HEURRB FORGET=OK";
        };
    }

    /** One branch, which sends one message. */
    private final class Case {
        final String name;
        final BranchId id;
        final XAJMSContext context;
        final XAResource resource;
        final XAJMSContext sibling;
        final XAJMSContext remote;
        boolean siblingIsActive;
        boolean hasSent;

        Case(String name, boolean onMaster) {
            this.name = name;
            id = xid(name);
            context = (onMaster ? master : standby).factory.createXAContext();
            resource = context.getXAResource();
            sibling = (onMaster ? master : standby).factory.createXAContext();
            remote = (onMaster ? standby : master).factory.createXAContext();
        }

        void reach(State state) throws XAException {
            switch (state) {
                case ABSENT, COMMITTED -> {}
                case ACTIVE -> begin(context);
                case SUSPENDED -> begin(context, Verb.SUSPEND);
                case IDLE -> begin(context, Verb.END);
                case FAILED -> begin(context, Verb.FAIL);
                case PREPARED -> begin(context, Verb.END, Verb.PREPARE);
                case ELSEWHERE -> begin(remote, Verb.END, Verb.PREPARE);
                case JOINED_IDLE -> {
                    begin(sibling, Verb.END);
                    call(resource, Verb.JOIN, Verb.END);
                }
                case SHARED -> {
                    begin(context, Verb.END);
                    call(sibling.getXAResource(), Verb.JOIN);
                    siblingIsActive = true;
                }
                case DOOMED -> {
                    begin(context);
                    call(sibling.getXAResource(), Verb.JOIN, Verb.FAIL);
                }
                case HEURISTIC -> {
                    begin(standby.factory.createXAContext(), Verb.END, Verb.PREPARE);
                    new Poster("operator-" + id.digest().substring(0, 16))
                            .post(
                                    direct,
                                    InboxChange.of(new InboxEntry.Decision(
                                            direct.branch(id).orElseThrow(), false, true)));
                }
            }
        }

        private void begin(XAJMSContext on, Verb... then) throws XAException {
            call(on.getXAResource(), Verb.START);
            on.createProducer().send(QUEUE, name);
            hasSent = true;
            call(on.getXAResource(), then);
        }

        boolean isListed() throws XAException {
            return List.of(resource.recover(TMSTARTRSCAN)).contains(id);
        }

        String finish(State state) {
            if (state == State.ACTIVE && !hasSent) {
                context.createProducer().send(QUEUE, name);
            }
            if (siblingIsActive) {
                answer(sibling.getXAResource(), Verb.END);
            }
            return String.join(
                    " ",
                    Stream.of(finishOf(state).split(" "))
                            .map(step -> Verb.valueOf(step.split("=", -1)[0]))
                            .map(verb -> verb + "=" + answer(resource, verb))
                            .toList());
        }

        String answer(XAResource on, Verb verb) {
            try {
                call(on, verb);
                return "OK";
            } catch (XAException e) {
                return CODES.getOrDefault(e.errorCode, e.errorCode + " " + e.getMessage());
            }
        }

        private void call(XAResource on, Verb... verbs) throws XAException {
            for (Verb verb : verbs) {
                switch (verb) {
                    case START -> on.start(id, TMNOFLAGS);
                    case JOIN -> on.start(id, TMJOIN);
                    case RESUME -> on.start(id, TMRESUME);
                    case END -> on.end(id, TMSUCCESS);
                    case SUSPEND -> on.end(id, TMSUSPEND);
                    case FAIL -> on.end(id, TMFAIL);
                    case PREPARE -> assertThat(on.prepare(id)).as(name).isEqualTo(XAResource.XA_OK);
                    case ONE_PHASE -> on.commit(id, true);
                    case COMMIT -> on.commit(id, false);
                    case ROLLBACK -> on.rollback(id);
                    case FORGET -> on.forget(id);
                }
            }
        }
    }
}

package io.holdfast.wildfly.shop;

import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;

/** Runs the comma-separated {@code steps} in one transaction, on the rows and the queue that {@code tag} names. A failure answers 500 with its causes. */
@WebServlet("/run")
public class Scenarios extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Inject
    private transient Checkout checkout;

    @Resource
    private transient UserTransaction transaction;

    @Resource
    private transient ConnectionFactory factory;

    @Resource
    private transient TransactionSynchronizationRegistry registry;

    @PersistenceContext
    private transient EntityManager entities;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String tag = request.getParameter("tag");
        List<String> steps = List.of(request.getParameter("steps").split(",", -1));
        // The context is older than the transaction, and serves a nested one too.
        try (JMSContext kept = factory.createContext()) {
            Runnable work = () -> steps.forEach(step -> take(step, tag, kept));
            if (request.getParameter("by").equals("cdi")) {
                checkout.inTransaction(work);
            } else {
                inUserTransaction(work, steps.contains("outlive"));
            }
        } catch (Exception e) {
            response.setStatus(500);
            PrintWriter out = response.getWriter();
            e.printStackTrace(out);
        }
    }

    private void inUserTransaction(Runnable work, boolean brief) throws Exception {
        transaction.setTransactionTimeout(brief ? 1 : 0);
        transaction.begin();
        try {
            work.run();
        } catch (RuntimeException e) {
            transaction.rollback();
            throw e;
        }
        transaction.commit();
    }

    private void take(String step, String tag, JMSContext kept) {
        switch (step) {
            case "row" -> Steps.write(tag, 1);
            case "otherRow" -> Steps.write("java:/OtherDS", tag, 1);
            case "otherXaRow" -> Steps.write("java:/XaOtherDS", tag, 1);
            case "entity" -> {
                Receipt receipt = new Receipt();
                receipt.tag = tag;
                entities.persist(receipt);
            }
            case "inject" -> checkout.send(tag, "injected");
            case "publish" -> checkout.publish(tag, "published");
            case "factory" -> kept.createProducer().send(kept.createQueue(tag), "from the factory");
            case "receive" -> {
                try (JMSConsumer consumer = kept.createConsumer(kept.createQueue(tag))) {
                    checkout.send(tag, "re " + consumer.receiveBody(String.class, 30_000));
                }
            }
            case "nested" ->
                checkout.inNewTransaction(() -> {
                    Steps.write(tag, 2);
                    kept.createProducer().send(kept.createQueue(tag), "nested");
                });
            case "doom" -> registry.setRollbackOnly();
            case "outlive" -> awaitTimeOut();
            default -> throw new IllegalStateException("Failing as asked");
        }
    }

    private void awaitTimeOut() {
        try {
            while (transaction.getStatus() != Status.STATUS_ROLLEDBACK) {
                Thread.sleep(20);
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}

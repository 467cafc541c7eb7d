package io.holdfast.example;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Orders {
    private final JdbcTemplate database;
    private final JmsTemplate jms;

    Orders(JdbcTemplate database, JmsTemplate jms) {
        this.database = database;
        this.jms = jms;
    }

    /** The row and the message are one commit. */
    @Transactional
    public void place(String item) {
        database.update("INSERT INTO orders (item) VALUES (?)", item);
        jms.convertAndSend("orders", item);
        if (item.equals("mermaid")) {
            throw new IllegalArgumentException("Out of stock: " + item);
        }
    }

    /** The receive and the row are one commit. */
    @JmsListener(destination = "orders")
    public void ship(String item) {
        database.update("INSERT INTO shipments (item) VALUES (?)", item);
        System.out.println("Shipped: " + item);
    }
}

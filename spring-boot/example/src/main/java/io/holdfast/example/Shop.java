package io.holdfast.example;

import java.util.List;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Takes three orders, of which one fails and leaves neither a row nor a message. */
@SpringBootApplication
public class Shop {
    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @Bean
    ApplicationRunner customers(Orders orders) {
        return arguments -> {
            for (String item : List.of("anchor", "mermaid", "rope")) {
                try {
                    orders.place(item);
                } catch (IllegalArgumentException refused) {
                    System.out.println(refused.getMessage());
                }
            }
        };
    }
}

package io.holdfast.wildfly.shop;

import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/** POST places {@code count} orders whose tags begin with {@code tag}. GET counts those shipped since the server started. */
@WebServlet("/orders")
public class Orders extends HttpServlet {
    static final AtomicLong SHIPPED = new AtomicLong();
    private static final long serialVersionUID = 1;

    @Inject
    private transient Till till;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) {
        for (int number = 0; number < Integer.parseInt(request.getParameter("count")); number++) {
            till.place(request.getParameter("tag") + "-" + number);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.getWriter().print(SHIPPED.get());
    }
}

package io.holdfast.wildfly.payara;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

@ApplicationPath("/")
public class Api extends Application {}

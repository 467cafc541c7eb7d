<?xml version="1.0" encoding="UTF-8"?>
<!-- The installer makes this module of holdfast-wildfly.jar. -->
<module xmlns="urn:jboss:module:1.9" name="io.holdfast.wildfly">
  <resources>
    <resource-root path="holdfast-wildfly.jar"/>
  </resources>
  <dependencies>
    <module name="java.logging"/>
    <module name="java.management"/>
    <module name="java.naming"/>
    <module name="java.xml"/>
    <module name="org.jboss.as.controller"/>
    <module name="org.jboss.as.ee"/>
    <module name="org.jboss.as.ejb3"/>
    <module name="org.jboss.as.naming"/>
    <module name="org.jboss.as.server"/>
    <module name="org.jboss.msc"/>
    <module name="org.jboss.staxmapper"/>
    <module name="org.wildfly.extension.messaging-activemq"/>
    <module name="org.wildfly.service"/>
    <module name="org.apache.activemq.artemis" optional="true"/>
    <module name="org.eclipse.microprofile.health.api" optional="true"/>
    <module name="org.wildfly.extension.health" optional="true"/>
    <module name="org.wildfly.extension.metrics" optional="true"/>
    <module name="org.wildfly.extension.microprofile.health-smallrye" optional="true"/>
  </dependencies>
</module>

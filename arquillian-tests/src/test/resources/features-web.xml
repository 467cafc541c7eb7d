<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <jms-destination>
    <name>java:app/jms/requests</name>
    <interface-name>jakarta.jms.Queue</interface-name>
    <class-name>io.holdfast.jms.HoldfastQueue</class-name>
    <resource-adapter>holdfast</resource-adapter>
    <property>
      <name>name</name>
      <value>requests</value>
    </property>
  </jms-destination>
</web-app>

<?xml version="1.0" encoding="UTF-8"?>
<arquillian xmlns="http://jboss.org/schema/arquillian">
  <!-- Server starts a container by its qualifier, and gives it a home and ports of its own. -->
  <group qualifier="servers" default="true">
    <container qualifier="first" default="true" mode="manual">
      <configuration>
        <property name="jbossHome">${holdfast.wildfly}</property>
        <property name="javaHome">${java.home}</property>
        <property name="managementAddress">127.0.0.1</property>
        <property name="startupTimeoutInSeconds">120</property>
        <property name="outputToConsole">false</property>
      </configuration>
    </container>
    <container qualifier="second" mode="manual">
      <configuration>
        <property name="jbossHome">${holdfast.wildfly}</property>
        <property name="javaHome">${java.home}</property>
        <property name="managementAddress">127.0.0.1</property>
        <property name="startupTimeoutInSeconds">120</property>
        <property name="outputToConsole">false</property>
      </configuration>
    </container>
  </group>
</arquillian>

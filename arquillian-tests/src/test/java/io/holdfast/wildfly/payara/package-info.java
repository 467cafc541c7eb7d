/** The application that PayaraTrial deploys. */
package io.holdfast.wildfly.payara;

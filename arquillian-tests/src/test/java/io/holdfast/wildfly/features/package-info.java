/** Applications that use what lies beyond a plain queue. They run inside the server. */
package io.holdfast.wildfly.features;

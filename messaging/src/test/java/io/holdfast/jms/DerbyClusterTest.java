package io.holdfast.jms;

import java.util.Map;

class DerbyClusterTest extends ClusterContract {
    @Override
    Map<String, String> emptyStore() {
        return TestNode.memoryDerby();
    }
}

package dev.rondel.lab.process;

import java.io.IOException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Hands one three-node {@code dev} cluster to every test that takes a {@link Cluster}, because a start is slow. The
 * cluster is healed each time it is handed out, so a test may leave nodes down.
 */
final class SharedCluster implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Cluster.class;
    }

    @Override
    public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext.Store store = context.getRoot().getStore(Namespace.create(SharedCluster.class));
        try {
            if (store.get(Cluster.class) == null) store.put(Cluster.class, Cluster.dev("shared", 3));
            Cluster cluster = store.get(Cluster.class, Cluster.class);
            cluster.heal();
            return cluster;
        } catch (IOException e) {
            throw new ParameterResolutionException("cannot start the cluster", e);
        }
    }
}

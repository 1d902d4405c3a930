package dev.rondel.lab.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Hands every test that takes a {@link Cluster} the same lone node, which has the least memory that the docs allow. */
public final class CappedNode implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Cluster.class;
    }

    @Override
    public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getRoot()
                .getStore(Namespace.create(CappedNode.class))
                .getOrComputeIfAbsent(Cluster.class, _ -> start(), Cluster.class);
    }

    private static Cluster start() {
        try {
            Cluster cluster = Cluster.unformed("capped", 1);
            NodeProcess node = cluster.node(1);
            Files.writeString(node.directory().resolve("rondel.conf"), """
                    ring_size = 8
                    bucket_types.plain.allow_mult = true
                    bucket_types.sets.datatype = set
                    bucket_types.maps.datatype = map
                    bucket_types.counters.datatype = counter
                    bucket_types.txn.transactional = true
                    """, StandardOpenOption.APPEND);
            node.environment().put("RONDEL_JAVA_OPTS", "-Xmx512m -XX:MaxDirectMemorySize=256m -XX:TieredStopAtLevel=1");
            node.start();
            return cluster;
        } catch (IOException e) {
            throw new ParameterResolutionException("cannot start the node", e);
        }
    }
}

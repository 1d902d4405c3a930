package dev.rondel.lab;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.rondel");

    /** Each may use only those before it. */
    private static final List<String> MODULES = Stream.of(
                    "crdt", "config", "storage", "ring", "vnode", "txn", "pb", "server", "tools")
            .map(module -> "dev.rondel." + module + "..")
            .toList();

    /** The code that the simulator replays from a seed. */
    private static final DescribedPredicate<JavaClass> STATE_MACHINES = resideInAnyPackage(
                    "dev.rondel.crdt..", "dev.rondel.ring..", "dev.rondel.vnode..", "dev.rondel.txn..")
            .and(not(resideInAPackage("..shell..")));

    private static final String CLOCKS_AND_CHANCE = String.join(
            "|",
            "java.lang.System.(currentTimeMillis|nanoTime|identityHashCode)\\(.*",
            "java.time.\\w+.now\\(.*",
            "java.lang.(Strict)?Math.random\\(\\)",
            "java.util.UUID.randomUUID\\(\\)",
            "java.util.(Date|Random|SplittableRandom).<init>\\(\\)",
            "java.util.random.RandomGenerator.(getDefault|of)\\(.*",
            "java.util.Collections.shuffle\\(java.util.List\\)",
            "java.util.concurrent.CompletableFuture.(\\w+Async|orTimeout|completeOnTimeout)\\(.*",
            "java.util.[\\w.]+.parallel(Stream)?\\(\\)");

    @Test
    void aModuleUsesOnlyThoseBeforeIt() {
        for (int i = 1; i < MODULES.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage(MODULES.get(i - 1))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(MODULES.subList(i, MODULES.size()).toArray(String[]::new))
                    .check(PRODUCT);
        }
    }

    @Test
    void theClientLibraryStandsAlone() {
        noClasses()
                .that()
                .resideInAPackage("dev.rondel.pb..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.rondel..", "akka..", "scala..")
                        .and(not(resideInAPackage("dev.rondel.pb.."))))
                .check(PRODUCT);
    }

    @Test
    void akkaStaysInTheShells() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..shell..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("akka..", "scala..")
                .check(PRODUCT);
    }

    @Test
    void stateMachinesHaveNoSocketsFilesOrThreads() {
        noClasses()
                .that(STATE_MACHINES)
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "io.netty..",
                                "dev.rondel..shell..",
                                "java.net..",
                                "java.nio.channels..",
                                "java.nio.file..")
                        .or(belongToAnyOf(
                                Thread.class,
                                Timer.class,
                                Executors.class,
                                ThreadPoolExecutor.class,
                                ForkJoinPool.class)))
                .check(PRODUCT);
    }

    @Test
    void stateMachinesTakeTimeAndChanceOnlyFromTheLoop() {
        DescribedPredicate<JavaAccess<?>> ambient = describe(
                "it reads a clock, draws unseeded or leaves the thread",
                access -> access.getTarget().getFullName().matches(CLOCKS_AND_CHANCE));
        noClasses()
                .that(STATE_MACHINES)
                .should()
                .accessTargetWhere(ambient)
                .orShould()
                .dependOnClassesThat(belongToAnyOf(Clock.class, SecureRandom.class, ThreadLocalRandom.class))
                .check(PRODUCT);
    }
}

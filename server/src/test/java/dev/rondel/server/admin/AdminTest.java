package dev.rondel.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.sim.SimJournal;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.ring.sim.SimNetwork;
import dev.rondel.ring.sim.Simulation;
import dev.rondel.vnode.Database.Transfer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdminTest {
    private final Simulation simulation = new Simulation(1);
    private final SimNetwork network = new SimNetwork(simulation);
    private final Node a = new Node("a@host");
    private final Node b = new Node("b@host");

    private final class Node {
        final SimLoop loop = new SimLoop(simulation);
        final List<Transfer> transfers = new ArrayList<>();
        final Cluster cluster;
        final Cluster.Handover handover;
        final Admin admin;

        Node(String name) {
            NodeId id = NodeId.parse(name);
            cluster = new Cluster(id, 8, loop, network.attach(id, loop), new SimJournal().open(loop));
            handover = cluster.registerHandover("values");
            admin = new Admin(cluster, () -> transfers, () -> Map.of("node_gets", 7L), List::of, Assertions::fail);
            cluster.start();
            simulation.runUntil("it serves", 5000, cluster::isReady);
        }

        Result run(String command) {
            List<Result> results = new ArrayList<>();
            admin.run(List.of(command.split(" ")), results::add);
            simulation.runUntil("it answers", 30_000, () -> !results.isEmpty());
            return results.get(0);
        }

        String say(String command) {
            Result result = run(command);
            assertThat(result.ok()).as(result.text()).isTrue();
            return result.text();
        }

        void finishTransfers() {
            handover.finished(cluster.state().ringVersion());
            simulation.runFor(1000);
        }
    }

    private void formCluster() {
        b.say("cluster join a@host");
        a.say("cluster plan");
        a.say("cluster commit");
        a.finishTransfers();
    }

    @Test
    void aTypeGoesThroughItsLifeInRiaksWords() {
        assertThat(a.say("bucket-type create maps {\"props\":{\"datatype\":\"map\"}}"))
                .isEqualTo("maps created");
        assertThat(a.say("bucket-type status maps")).startsWith("maps has been created and may be activated");
        assertThat(a.say("bucket-type list")).isEqualTo("default (active)\nmaps (not active)");
        assertThat(a.say("bucket-type activate maps")).isEqualTo("maps has been activated");
        assertThat(a.say("bucket-type update maps {\"props\":{\"r\":1}}")).isEqualTo("maps updated");
        assertThat(a.say("bucket-type status maps").lines()).contains("maps is active", "r: 1", "datatype: map");
        assertThat(a.run("bucket-type list").json())
                .isEqualTo("{\"types\":[{\"active\":true,\"name\":\"default\"},{\"active\":true,\"name\":\"maps\"}]}");
    }

    @Test
    void aJoinIsStagedPlannedAndCommitted() {
        assertThat(a.say("cluster plan")).isEqualTo("There are no staged changes");
        assertThat(b.say("cluster join a@host")).isEqualTo("Success: staged join request for 'b@host' to 'a@host'");
        assertThat(a.run("cluster commit").text()).contains("`cluster plan`");
        assertThat(a.say("cluster plan").lines())
                .contains("join           'b@host'", "Transfers resulting from cluster changes: 8");
        assertThat(a.say("cluster commit")).isEqualTo("Cluster changes committed");
        assertThat(a.say("member-status").lines()).contains("valid     100.0%     50.0%    'a@host'");
        assertThat(a.say("ring-status")).contains("8 vnodes are moving. Waiting on: [a@host]");
        assertThat(a.say("transfers").lines())
                .containsExactly(
                        "'a@host' has yet to finish its ownership transfers", "This node is handing over [values]");

        a.finishTransfers();
        assertThat(b.say("ring-status").lines()).contains("Ring Ready: true", "No pending changes.");
        assertThat(b.say("ringready")).startsWith("TRUE");
        assertThat(b.say("transfers")).isEqualTo("No transfers active");
    }

    @Test
    void aStagedLeaveCanBeCleared() {
        formCluster();
        a.say("cluster leave b@host");
        assertThat(a.say("member_status")).contains("Valid:1 / Leaving:1");
        a.say("cluster clear");
        assertThat(a.say("member_status")).contains("Valid:2 / Leaving:0");
    }

    @Test
    void aDeadMemberShowsEverywhere() {
        formCluster();
        b.loop.crash();
        simulation.runUntil("it is missed", 30_000, () -> !a.cluster.isReachable(b.cluster.self()));
        a.transfers.add(new Transfer("hinted", b.cluster.self(), 12, "b@host is down"));

        assertThat(a.run("ringready").ok()).isFalse();
        assertThat(a.run("ringready").text()).startsWith("FALSE [b@host] down");
        assertThat(a.say("cluster status")).containsPattern("b@host +valid +down! +50.0%");
        assertThat(a.run("ring-status").json()).contains("\"unreachable\":[\"b@host\"]");
        assertThat(a.say("transfers")).endsWith("about 12 keys left, waiting: b@host is down");
        assertThat(a.say("wait-for-service riak_kv")).isEqualTo("riak_kv is up");
    }

    @Test
    void statusShowsTheStatistics() {
        assertThat(a.say("status").lines()).contains("node_gets : 7");
        assertThat(a.run("status").json()).isEqualTo("{\"node_gets\":7}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            bucket-type create t {props}                   | the properties are not JSON
            bucket-type create t {"props":{}}x             | the properties are not JSON
            bucket-type create t {"props":{"r":1,"r":2}}   | Duplicate Object property "r"
            bucket-type create t {"n_val":3}               | an object named props
            bucket-type create t null                      | an object named props
            bucket-type create t {"props":{"nval":3}}      | did you mean n_val?
            bucket-type create t {"props":{"shards":4}}    | shards needs placement hashed
            bucket-type create any                         | reserved
            bucket-type status t                           | t is not an existing bucket type
            bucket-type activate                           | write: bucket-type activate TYPE
            cluster force-remove x@host                    | x@host is not a member
            cluster force-remove a@host                    | no member would be left
            cluster replace a@host b@host                  | run `cluster join` on it first
            cluster unsafe-recover-lost-majority b@host    | A majority of the members is reachable
            down a@host                                    | a@host is up
            transfer-limit a@host                          | a number from 0 to 9999
            transfer-limit x@host 3                        | x@host is not a member
            cluster join nobody                            | not a node name
            member-stats                                   | did you mean member-status?
            """)
    void aMistakeIsExplainedAndChangesNothing(String command, String message) {
        Result result = a.run(command);
        assertThat(result.ok()).isFalse();
        assertThat(result.text()).contains(message);
        assertThat(result.json()).startsWith("{\"error\":");
        assertThat(a.say("bucket-type list")).isEqualTo("default (active)");
    }
}

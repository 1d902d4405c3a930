package dev.rondel.lab.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class ConsoleIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String AS_TEXT = "&lt;img src=x onerror=alert(1)&gt;";
    private static final String KEY = URLEncoder.encode("<b>é/&#", UTF_8);

    private static Browser browser;

    private final String bucket = new TestBucket().name();

    @BeforeAll
    static void findTheBrowser() throws Exception {
        browser = Browser.find();
    }

    @Test
    void itShowsANodeCutOffWithItsHandoffAndAKeysSiblings(Cluster cluster) throws Exception {
        Web web = new Web(cluster.node(1));
        String page;
        cluster.control("partition", "3");
        try {
            put(web, "plain", "first");
            put(web, "plain", MARKUP);
            page = open(web, "plain");
        } finally {
            cluster.control("heal");
        }

        assertThat(page.split("class=\"partition\"", -1)).hasSize(64 + 1);
        assertThat(page.split("class=\"down\"", -1)).hasSize(64 + 1);
        assertThat(page)
                .contains("1 of 3 nodes unreachable", "waiting for dev3@", "transactional objects")
                .containsPattern("<polyline class=\"reads\" points=\"[\\d.,]+ ")
                .containsPattern("dev2@[^<]+</td><td>\\d+</td><td>primary</td><td><[^>]+>current<")
                .containsPattern("dev3@[^<]+</td><td>\\d+</td><td>primary</td><td><[^>]+>unreachable<")
                .contains("2 siblings", "<pre>first</pre>", "<pre>" + AS_TEXT + "</pre>");
    }

    @Test
    void itShowsATransactionalKeysVersionsNewestFirst(Cluster cluster) throws Exception {
        Web web = new Web(cluster.node(2));
        put(web, "txn", "older");
        put(web, "txn", MARKUP);

        assertThat(open(web, "txn")).containsSubsequence("Versions", "<pre>" + AS_TEXT + "</pre>", "<pre>older</pre>");
    }

    private void put(Web web, String type, String value) throws Exception {
        assertThat(web.put("/types/%s/buckets/%s/keys/%s".formatted(type, bucket, KEY), "text/html", value))
                .isEqualTo(204);
    }

    /** A script's error, or anything that the page's policy had to refuse, is logged to the browser's console. */
    private String open(Web web, String type) throws Exception {
        String page = browser.open(web.url("/console#type=%s&bucket=%s&key=%s".formatted(type, bucket, KEY)));
        assertThat(page).doesNotContain(":CONSOLE", MARKUP, "class=\"error\"");
        return page;
    }
}

package dev.rondel.lab.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Headless Chromium, kept from every address but loopback. */
record Browser(Path program, Path scratch) {
    /** Skips the test if there is no browser, unless in CI. */
    static Browser find() throws IOException {
        Path program = Programs.require(
                "The console's tests need chromium or google-chrome on PATH.",
                "chromium",
                "chromium-browser",
                "google-chrome");
        return new Browser(program, Checkout.scratch("browser"));
    }

    /**
     * The page's document once its scripts have run for a while, and what it logged. The while is in virtual time, which
     * stands still during each request, so a slow machine sees the same page.
     */
    String open(String url) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + Files.createTempDirectory(scratch, "profile-"),
                "--enable-logging=stderr",
                "--virtual-time-budget=3500",
                "--dump-dom"));
        // Chromium's sandbox refuses to start as root.
        if ("root".equals(System.getProperty("user.name"))) command.add("--no-sandbox");
        command.add(url);
        return Child.run(new ProcessBuilder(command), scratch);
    }
}

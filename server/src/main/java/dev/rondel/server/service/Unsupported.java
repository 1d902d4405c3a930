package dev.rondel.server.service;

/** The parts of Riak's interface that Rondel does not serve. */
public enum Unsupported {
    MAP_REDUCE("MapReduce"),
    SEARCH("Search"),
    TIME_SERIES("Time series"),
    LINK_WALKING("Link walking");

    private final String title;

    Unsupported(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }
}

package dev.rondel.pb;

import org.jspecify.annotations.Nullable;

/** The byte that says which message a frame holds. Codes from 140 to 199 are Rondel's additions to Riak's. */
public enum MessageCode {
    ERROR_RESP(0),
    PING_REQ(1),
    PING_RESP(2),
    GET_CLIENT_ID_REQ(3),
    GET_CLIENT_ID_RESP(4),
    SET_CLIENT_ID_REQ(5),
    SET_CLIENT_ID_RESP(6),
    GET_SERVER_INFO_REQ(7),
    GET_SERVER_INFO_RESP(8),
    GET_REQ(9),
    GET_RESP(10),
    PUT_REQ(11),
    PUT_RESP(12),
    DEL_REQ(13),
    DEL_RESP(14),
    LIST_BUCKETS_REQ(15),
    LIST_BUCKETS_RESP(16),
    LIST_KEYS_REQ(17),
    LIST_KEYS_RESP(18),
    GET_BUCKET_REQ(19),
    /** Also answers {@link #GET_BUCKET_TYPE_REQ}. */
    GET_BUCKET_RESP(20),
    SET_BUCKET_REQ(21),
    /** Also answers {@link #SET_BUCKET_TYPE_REQ}. */
    SET_BUCKET_RESP(22),
    INDEX_REQ(25),
    INDEX_RESP(26),
    RESET_BUCKET_REQ(29),
    RESET_BUCKET_RESP(30),
    GET_BUCKET_TYPE_REQ(31),
    SET_BUCKET_TYPE_REQ(32),
    GET_PREFLIST_REQ(33),
    GET_PREFLIST_RESP(34),
    /** Answers an {@link #INDEX_REQ} that asks for bodies. */
    INDEX_BODY_RESP(42),
    COUNTER_UPDATE_REQ(50),
    COUNTER_UPDATE_RESP(51),
    COUNTER_GET_REQ(52),
    COUNTER_GET_RESP(53),
    COVERAGE_REQ(70),
    COVERAGE_RESP(71),
    DT_FETCH_REQ(80),
    DT_FETCH_RESP(81),
    DT_UPDATE_REQ(82),
    DT_UPDATE_RESP(83),
    ADMIN_REQ(140),
    ADMIN_RESP(141),
    DT_QUERY_REQ(142),
    DT_QUERY_RESP(143),
    TXN_READ_REQ(150),
    TXN_READ_RESP(151),
    TXN_WRITE_REQ(152),
    TXN_WRITE_RESP(153),
    TXN_STATUS_REQ(154),
    TXN_STATUS_RESP(155),
    TXN_SCAN_REQ(156),
    TXN_SCAN_RESP(157),
    RING_REQ(170),
    RING_RESP(171),
    AUTH_REQ(253),
    AUTH_RESP(254),
    /** Both the request and its answer. */
    START_TLS(255);

    private static final @Nullable MessageCode[] BY_NUMBER = new MessageCode[256];

    static {
        for (MessageCode code : values()) BY_NUMBER[code.number] = code;
    }

    private final int number;

    MessageCode(int number) {
        this.number = number;
    }

    /** The code with this number, from 0 to 255, or null if Rondel has no such message. */
    public static @Nullable MessageCode of(int number) {
        return BY_NUMBER[number];
    }

    public int number() {
        return number;
    }
}

package dev.rondel.storage;

import java.util.concurrent.locks.LockSupport;

/** A thread that is stopped by a flag, because an interrupt would close any file that it was using. */
final class Worker {
    private final Thread thread;
    private volatile boolean stopping;

    Worker(String name, Runnable body) {
        thread = new Thread(body, name);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    boolean isStopping() {
        return stopping;
    }

    void askToStop() {
        stopping = true;
        wake();
    }

    /** Returns once the thread has ended. */
    void stop() {
        askToStop();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting for " + thread.getName(), e);
        }
    }
}

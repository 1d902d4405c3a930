package example;

import dev.rondel.client.Content;
import dev.rondel.client.ObjectRef;
import dev.rondel.client.RondelClient;

/** Reads what the README's first command stored, and replaces it. */
public final class Hello {
    private Hello() {}

    public static void main(String[] args) {
        try (RondelClient rondel = RondelClient.connect(args[0])) {
            ObjectRef note = rondel.bucket("notes").object("first");
            note.put(Content.text(note.get().value().orElseThrow().text() + " from Java"));
            String text = note.get().value().orElseThrow().text();
            if (!text.equals("hello from Java")) throw new IllegalStateException("read back: " + text);
            System.out.println(text);
        }
    }
}

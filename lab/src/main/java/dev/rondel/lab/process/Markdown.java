package dev.rondel.lab.process;

import java.util.List;
import java.util.regex.Pattern;

/** A page of the docs, whose examples are to be run. */
record Markdown(String text) {
    /** The contents of the fenced blocks in this language. */
    List<String> blocks(String language) {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(text)
                .results()
                .map(block -> block.group(1).strip())
                .toList();
    }
}

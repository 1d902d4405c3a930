package dev.rondel.tools.data;

import dev.rondel.client.RondelClient;
import picocli.CommandLine.Command;

/** Deletes a key. */
@Command(
        name = "delete",
        description = "Delete a key, whether it holds an object or a data type.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {"  rondel delete notes first", "  rondel delete sets/tags ann"})
public final class DeleteCommand extends KeyCommand {
    @Override
    void run(RondelClient client, Output out) {
        bucket(client).object(key()).delete();
        out.done();
    }
}

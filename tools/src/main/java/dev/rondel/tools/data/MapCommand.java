package dev.rondel.tools.data;

import dev.rondel.client.DataTypeRef;
import dev.rondel.client.Field;
import dev.rondel.client.MapEdit;
import dev.rondel.client.MapRef;
import dev.rondel.client.RondelClient;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.MapField;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Reads or changes a map. */
@Command(
        name = "map",
        description = "Print a map, or change it in one update.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel map maps/users ann --assign name=Ann --increment logins=1 --add roles=editor",
            "  rondel map maps/users ann --in address --assign city=Oslo",
            "  rondel map maps/users ann"
        })
public final class MapCommand extends KeyCommand {
    @Option(names = "--in", paramLabel = "MAP", description = "Work on this nested map; repeat it to descend.")
    List<String> path = new ArrayList<>();

    @Option(names = "--assign", paramLabel = "REGISTER=VALUE", description = "Assign a register.")
    List<String> assigns = new ArrayList<>();

    @Option(names = "--increment", paramLabel = "COUNTER=N", description = "Add to a counter.")
    List<String> increments = new ArrayList<>();

    @Option(names = "--enable", paramLabel = "FLAG", description = "Enable a flag.")
    List<String> enables = new ArrayList<>();

    @Option(names = "--disable", paramLabel = "FLAG", description = "Disable a flag.")
    List<String> disables = new ArrayList<>();

    @Option(names = "--add", paramLabel = "SET=MEMBER", description = "Add a member to a set.")
    List<String> adds = new ArrayList<>();

    @Option(names = "--discard", paramLabel = "SET=MEMBER", description = "Remove a member from a set.")
    List<String> discards = new ArrayList<>();

    @Option(names = "--remove", paramLabel = "NAME_TYPE", description = "Remove a field, such as logins_counter.")
    List<String> removes = new ArrayList<>();

    @Override
    void run(RondelClient client, Output out) {
        DataTypeRef ref = bucket(client).dataType(key());
        if (Stream.of(assigns, increments, enables, disables, adds, discards, removes)
                .allMatch(List::isEmpty)) {
            List<MapField> fields = path.stream()
                    .map(name -> ItemParser.field(Text.checked(name) + "_map"))
                    .toList();
            Iterator<Item> pages =
                    Reads.dataType(ref, kindOf(ref, DataType.MAP), fields).iterator();
            if (!path.isEmpty() && !pages.hasNext()) throw absent("there is no map " + String.join("/", path));
            show(pages, out);
            return;
        }
        MapRef map = ref.asMap();
        for (String name : path) map = map.map(Text.checked(name));
        map.update(this::change);
        out.done();
    }

    private void change(MapEdit edit) {
        eachPair(assigns, edit::assign);
        eachPair(increments, (name, amount) -> edit.increment(name, Text.number(amount)));
        for (String flag : enables) edit.flag(Text.checked(flag), true);
        for (String flag : disables) edit.flag(Text.checked(flag), false);
        eachPair(adds, edit::add);
        eachPair(discards, edit::discard);
        for (String name : removes) {
            MapField field = ItemParser.field(Text.checked(name));
            edit.remove(new Field(field.getName(), field.getType()));
        }
    }

    private static void eachPair(List<String> arguments, BiConsumer<String, String> action) {
        arguments.stream().map(Text::pair).forEach(pair -> action.accept(pair.getKey(), pair.getValue()));
    }
}

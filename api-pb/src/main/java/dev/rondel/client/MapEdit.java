package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import java.util.List;
import java.util.function.Consumer;

/** Gathers changes to a map. Fields are removed first, and the other changes follow in order. */
public final class MapEdit {
    private final MapOp.Builder op = MapOp.newBuilder();

    private MapEdit() {}

    public MapEdit increment(String counter, long amount) {
        return with(
                on(Field.counter(counter)).setCounterOp(CounterRef.op(amount).getCounterOp()));
    }

    public MapEdit assign(String register, String value) {
        return assign(register, ByteString.copyFromUtf8(value));
    }

    public MapEdit assign(String register, ByteString value) {
        return with(on(Field.register(register)).setRegisterOp(value));
    }

    public MapEdit flag(String flag, boolean enabled) {
        return with(on(Field.flag(flag)).setFlagOp(enabled ? MapUpdate.FlagOp.ENABLE : MapUpdate.FlagOp.DISABLE));
    }

    public MapEdit add(String set, String... members) {
        return members(set, List.of(members), List.of());
    }

    /** Removes members from a set. */
    public MapEdit discard(String set, String... members) {
        return members(set, List.of(), List.of(members));
    }

    /** Changes a nested map. */
    public MapEdit map(String map, Consumer<MapEdit> changes) {
        return with(on(Field.map(map)).setMapOp(op(changes).getMapOp()));
    }

    public MapEdit remove(Field field) {
        op.addRemoves(field.message());
        return this;
    }

    static DtOp op(Consumer<MapEdit> changes) {
        MapEdit edit = new MapEdit();
        changes.accept(edit);
        return DtOp.newBuilder().setMapOp(edit.op).build();
    }

    private MapEdit members(String set, List<String> adds, List<String> removes) {
        DtOp change = SetRef.op(Codec.TEXT.encode(adds), Codec.TEXT.encode(removes));
        return with(on(Field.set(set)).setSetOp(change.getSetOp()));
    }

    private MapEdit with(MapUpdate.Builder update) {
        op.addUpdates(update);
        return this;
    }

    private static MapUpdate.Builder on(Field field) {
        return MapUpdate.newBuilder().setField(field.message());
    }
}

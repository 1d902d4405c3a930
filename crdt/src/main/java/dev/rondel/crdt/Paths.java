package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.Overlay;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Row keys. A path is the code of the top-level kind, then a step for each field and perhaps one for a member:
 *
 * <pre>
 * field:  name (0x00 written as 0x00 0xff), 0x00, kind
 * member: 0x01, the member as it is
 * </pre>
 *
 * So rows sort in document order, a field's path is a prefix of exactly its descendants, and the byte before any step
 * is the kind of its parent. The empty path is the root. No path starts with 0x00, which is left for deferred drops.
 */
final class Paths {
    static final Bytes ROOT = Bytes.EMPTY;

    static final Bytes END = Overlay.END;

    private static final List<Bytes> TOPS =
            Stream.of(Kind.values()).map(kind -> ROOT.append(kind.code())).toList();
    private static final int MEMBER_MARK = 0x01;
    private static final int ESCAPE = 0xff;

    private Paths() {}

    static Bytes top(Kind kind) {
        return TOPS.get(kind.code() - 1);
    }

    static Bytes child(Bytes parent, Field field) {
        Encoder path = name(parent, field.name());
        return (isMap(parent) ? path.u8(0).u8(field.kind().code()) : path).toBytes();
    }

    /** The lowest key among the path's descendants. */
    static Bytes firstBelow(Bytes path) {
        return path.append(path.isEmpty() ? 1 : 0);
    }

    /** The lowest key above a field and all its descendants. */
    static Bytes pastField(Bytes path) {
        return path.isEmpty() ? END : path.prefixEnd();
    }

    /** The lowest key above the parent's child, a field or a member, and all its descendants. */
    static Bytes pastChild(Bytes parent, Bytes child) {
        return isMap(parent) ? pastField(child) : child.append(0);
    }

    /** The lowest key of any child with this name or a later one. */
    static Bytes firstNamed(Bytes parent, Bytes name) {
        return Bytes.max(name(parent, name).toBytes(), firstBelow(parent));
    }

    /** The lowest key above all children with this name. */
    static Bytes pastNamed(Bytes parent, Bytes name) {
        Encoder path = name(parent, name).u8(0);
        return (isMap(parent) ? path.u8(ESCAPE) : path).toBytes();
    }

    /** The fields that enclose the path, outermost first, without the root. */
    static List<Bytes> ancestors(Bytes path) {
        List<Bytes> ancestors = new ArrayList<>(path.length() > 1 ? 2 : 0);
        for (int end = 1; end < path.length(); end = stepEnd(path, end)) ancestors.add(path.slice(0, end));
        return ancestors;
    }

    /** Where the step that starts at the index ends. */
    static int stepEnd(Bytes path, int start) {
        if (path.at(start - 1) != Kind.MAP.code()) return path.length();
        for (int at = start; at + 1 < path.length(); at++) {
            if (path.at(at) == 0 && path.at(++at) != ESCAPE) return at + 1;
        }
        throw new MalformedException("a path ends within a name");
    }

    /** The field or member that the path's last step, which starts at the index, names. */
    static Field lastStep(Bytes path, int start) {
        if (path.at(start - 1) != Kind.MAP.code()) return Field.member(path.from(start + 1));
        Encoder name = new Encoder(path.length() - start);
        for (int at = start; at < path.length() - 2; at += path.at(at) == 0 ? 2 : 1) name.u8(path.at(at));
        return new Field(name.toBytes(), Kind.ofCode(path.at(path.length() - 1)));
    }

    static boolean isMap(Bytes fieldPath) {
        return fieldPath.at(fieldPath.length() - 1) == Kind.MAP.code();
    }

    private static Encoder name(Bytes parent, Bytes name) {
        Encoder path = new Encoder(parent.length() + name.length() + 2).raw(parent);
        if (!isMap(parent)) return path.u8(MEMBER_MARK).raw(name);
        for (int at = 0; at < name.length(); at++) {
            path.u8(name.at(at));
            if (name.at(at) == 0) path.u8(ESCAPE);
        }
        return path;
    }
}

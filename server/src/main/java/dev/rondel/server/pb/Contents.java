package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.bytes;
import static dev.rondel.server.pb.Wire.string;

import com.google.protobuf.ByteString;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbLink;
import dev.rondel.pb.RpbPair;
import dev.rondel.server.service.Siblings;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Content.Link;
import dev.rondel.vnode.Content.Pair;
import java.util.ArrayList;
import java.util.List;

/** Siblings to and from their messages. */
final class Contents {
    private static final int MICROS_PER_SECOND = 1_000_000;

    private Contents() {}

    static Content fromWire(RpbContent sent) {
        List<Link> links = new ArrayList<>(sent.getLinksCount());
        for (RpbLink link : sent.getLinksList())
            links.add(new Link(bytes(link.getBucket()), bytes(link.getKey()), bytes(link.getTag())));
        return new Content(
                bytes(sent.getValue()),
                bytes(sent.hasContentType(), sent.getContentType()),
                bytes(sent.hasCharset(), sent.getCharset()),
                bytes(sent.hasContentEncoding(), sent.getContentEncoding()),
                links,
                pairs(sent.getUsermetaList()),
                pairs(sent.getIndexesList()),
                sent.getDeleted(),
                0);
    }

    static List<RpbContent> toWire(Siblings siblings, boolean withoutValues) {
        List<RpbContent> contents = new ArrayList<>(siblings.versions().size());
        for (Siblings.Version version : siblings.versions())
            contents.add(toWire(version.content(), withoutValues)
                    .setVtag(string(version.vtag()))
                    .build());
        return contents;
    }

    static RpbContent.Builder toWire(Content content, boolean withoutValue) {
        RpbContent.Builder out =
                RpbContent.newBuilder().setValue(withoutValue ? ByteString.EMPTY : string(content.value()));
        if (content.contentType() != null) out.setContentType(string(content.contentType()));
        if (content.charset() != null) out.setCharset(string(content.charset()));
        if (content.contentEncoding() != null) out.setContentEncoding(string(content.contentEncoding()));
        if (content.modifiedMicros() != 0) {
            out.setLastMod((int) (content.modifiedMicros() / MICROS_PER_SECOND));
            out.setLastModUsecs((int) (content.modifiedMicros() % MICROS_PER_SECOND));
        }
        for (Link link : content.links()) {
            out.addLinks(RpbLink.newBuilder()
                    .setBucket(string(link.bucket()))
                    .setKey(string(link.key()))
                    .setTag(string(link.tag())));
        }
        for (Pair pair : content.userMeta()) out.addUsermeta(toWire(pair));
        for (Pair pair : content.indexes()) out.addIndexes(toWire(pair));
        if (content.deleted()) out.setDeleted(true);
        return out;
    }

    private static RpbPair toWire(Pair pair) {
        return RpbPair.newBuilder()
                .setKey(string(pair.key()))
                .setValue(string(pair.value()))
                .build();
    }

    private static List<Pair> pairs(List<RpbPair> sent) {
        List<Pair> pairs = new ArrayList<>(sent.size());
        for (RpbPair pair : sent) pairs.add(new Pair(bytes(pair.getKey()), bytes(pair.getValue())));
        return pairs;
    }
}

package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.bytes;
import static dev.rondel.server.pb.Wire.flag;
import static dev.rondel.server.pb.Wire.quorum;
import static dev.rondel.server.pb.Wire.string;
import static dev.rondel.server.pb.Wire.unsigned;

import com.google.protobuf.ByteString;
import dev.rondel.config.BucketId;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbBucketKeyPreflistItem;
import dev.rondel.pb.RpbDelReq;
import dev.rondel.pb.RpbGetBucketKeyPreflistReq;
import dev.rondel.pb.RpbGetBucketKeyPreflistResp;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbPutResp;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.Conditions;
import dev.rondel.server.service.ObjectService;
import dev.rondel.server.service.Options;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Siblings;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Key;

/** Get, put, delete and preflist. */
final class ObjectCalls {
    private final Service service;

    ObjectCalls(Service service) {
        this.service = service;
    }

    Work get(RpbGetReq request) {
        Key key = Wire.key(request.hasType(), request.getType(), request.getBucket(), request.getKey());
        Options options = new Options();
        options.r = quorum(request.hasR(), request.getR());
        options.pr = quorum(request.hasPr(), request.getPr());
        options.nodeConfirms = quorum(request.hasNodeConfirms(), request.getNodeConfirms());
        options.basicQuorum = flag(request.hasBasicQuorum(), request.getBasicQuorum());
        options.notfoundOk = flag(request.hasNotfoundOk(), request.getNotfoundOk());
        options.sloppyQuorum = flag(request.hasSloppyQuorum(), request.getSloppyQuorum());
        options.nVal = unsigned(request.hasNVal(), request.getNVal());
        options.timeoutMillis = Integer.toUnsignedLong(request.getTimeout());
        return Work.reading(key, () -> service.objects().get(key, options).thenApply(found -> answer(request, found)));
    }

    private static Answer answer(RpbGetReq request, Siblings found) {
        boolean live = found.isLive();
        boolean showsVclock =
                live || (request.getDeletedvclock() && !found.vclock().isEmpty());
        if (!showsVclock) return PbAnswer.empty(MessageCode.GET_RESP);
        RpbGetResp.Builder reply = RpbGetResp.newBuilder().setVclock(string(found.vclock()));
        if (live && bytes(request.getIfModified()).equals(found.vclock())) reply.setUnchanged(true);
        else if (live) reply.addAllContent(Contents.toWire(found, request.getHead()));
        return PbAnswer.of(MessageCode.GET_RESP, reply.build());
    }

    Work put(RpbPutReq request) {
        BucketId bucket = Wire.bucket(request.hasType(), request.getType(), request.getBucket());
        Content content = Contents.fromWire(request.getContent());
        Key key = new Key(
                bucket, request.hasKey() ? bytes(request.getKey()) : service.newKeyName(bucket, content.value()));
        Options options = new Options();
        options.w = quorum(request.hasW(), request.getW());
        options.dw = quorum(request.hasDw(), request.getDw());
        options.pw = quorum(request.hasPw(), request.getPw());
        options.nodeConfirms = quorum(request.hasNodeConfirms(), request.getNodeConfirms());
        options.sloppyQuorum = flag(request.hasSloppyQuorum(), request.getSloppyQuorum());
        options.nVal = unsigned(request.hasNVal(), request.getNVal());
        options.timeoutMillis = Integer.toUnsignedLong(request.getTimeout());
        ObjectService.Put put = new ObjectService.Put(
                content,
                bytes(request.getVclock()),
                conditions(request),
                request.getAsis(),
                request.getReturnBody() || request.getReturnHead());
        return Work.writing(
                key,
                () -> service.objects().put(key, put, options).thenApply(result -> {
                    RpbPutResp.Builder reply = RpbPutResp.newBuilder();
                    if (!request.hasKey()) reply.setKey(string(key.name()));
                    if (put.returnBody())
                        result.ifPresent(stored -> reply.setVclock(string(stored.vclock()))
                                .addAllContent(Contents.toWire(stored, request.getReturnHead())));
                    return PbAnswer.of(MessageCode.PUT_RESP, reply.build());
                }));
    }

    private static Conditions conditions(RpbPutReq request) {
        if (request.getIfNoneMatch()) return Conditions.ABSENT;
        return request.getIfNotModified() ? Conditions.unchangedSince(bytes(request.getVclock())) : Conditions.NONE;
    }

    Work delete(RpbDelReq request) {
        Key key = Wire.key(request.hasType(), request.getType(), request.getBucket(), request.getKey());
        Options options = new Options();
        options.rw = quorum(request.hasRw(), request.getRw());
        options.r = quorum(request.hasR(), request.getR());
        options.pr = quorum(request.hasPr(), request.getPr());
        options.w = quorum(request.hasW(), request.getW());
        options.dw = quorum(request.hasDw(), request.getDw());
        options.pw = quorum(request.hasPw(), request.getPw());
        options.sloppyQuorum = flag(request.hasSloppyQuorum(), request.getSloppyQuorum());
        options.nVal = unsigned(request.hasNVal(), request.getNVal());
        options.timeoutMillis = Integer.toUnsignedLong(request.getTimeout());
        return Work.deleting(
                key,
                () -> service.objects()
                        .delete(key, bytes(request.getVclock()), Conditions.NONE, options)
                        .thenApply(_ -> PbAnswer.empty(MessageCode.DEL_RESP)));
    }

    Work preflist(RpbGetBucketKeyPreflistReq request) {
        Key key = Wire.key(request.hasType(), request.getType(), request.getBucket(), request.getKey());
        return Work.local(Need.on(Permission.GET_PREFLIST, key.bucket()), () -> {
            RpbGetBucketKeyPreflistResp.Builder reply = RpbGetBucketKeyPreflistResp.newBuilder();
            for (Database.Replica replica : service.preflist(key)) {
                reply.addPreflist(RpbBucketKeyPreflistItem.newBuilder()
                        .setPartition(replica.partition())
                        .setNode(ByteString.copyFromUtf8(replica.node().toString()))
                        .setPrimary(replica.primary()));
            }
            return PbAnswer.of(MessageCode.GET_PREFLIST_RESP, reply.build());
        });
    }
}

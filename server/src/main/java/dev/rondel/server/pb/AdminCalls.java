package dev.rondel.server.pb;

import com.google.protobuf.ByteString;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.AdminReq;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.MessageCode;
import dev.rondel.server.admin.Admin;
import dev.rondel.server.admin.AdminCommand;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Admin commands, and the steps of a backup, restore or repair. */
final class AdminCalls {
    private static final int MAX_COMMAND_BYTES = 1 << 20;

    private final Admin admin;

    AdminCalls(Admin admin) {
        this.admin = admin;
    }

    Work run(AdminReq request) {
        if (request.hasStep()) return Work.changingMetadata(Need.of(Permission.BACKUP), () -> step(request.getStep()));
        if (request.getSerializedSize() > MAX_COMMAND_BYTES)
            throw RequestException.invalid("an admin command may take at most %d bytes".formatted(MAX_COMMAND_BYTES));
        List<String> words = request.getWordsList();
        return Work.changingMetadata(AdminCommand.needOf(words), () -> command(words));
    }

    private CompletableFuture<Answer> command(List<String> words) {
        CompletableFuture<AdminResp.Builder> reply = new CompletableFuture<>();
        admin.run(words, result -> {
            AdminResp.Builder answer = AdminResp.newBuilder()
                    .setOk(result.ok())
                    .setText(result.text())
                    .setJson(result.json());
            reply.complete(result.isUnavailable() ? answer.setUnavailable(true) : answer);
        });
        return reply.thenApply(AdminCalls::answer);
    }

    private CompletableFuture<Answer> step(ByteString step) {
        CompletableFuture<AdminResp.Builder> reply = new CompletableFuture<>();
        admin.step(
                Bytes.wrap(step.toByteArray()),
                Reply.of(
                        result -> reply.complete(
                                AdminResp.newBuilder().setOk(true).setStep(ByteString.copyFrom(result.asBuffer()))),
                        failure -> reply.complete(AdminResp.newBuilder().setText(textOf(failure)))));
        return reply.thenApply(AdminCalls::answer);
    }

    private static String textOf(Failure failure) {
        return failure.message().isEmpty() ? "a member is overloaded or did not answer" : failure.message();
    }

    private static Answer answer(AdminResp.Builder reply) {
        return PbAnswer.of(MessageCode.ADMIN_RESP, reply.build());
    }
}

package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.GSetOp;
import java.util.List;

/** A set that only grows. */
public final class GSetRef<T> extends MembersRef<T, GSetRef<T>> {
    GSetRef(DataTypeRef data, Codec<T> codec) {
        super(data, DataType.GSET, codec);
    }

    @Override
    public GSetRef<T> after(Context context) {
        return data.after(context).asGSet(codec);
    }

    @Override
    DtOp adding(List<ByteString> members) {
        return DtOp.newBuilder()
                .setGsetOp(GSetOp.newBuilder().addAllAdds(members))
                .build();
    }

    @Override
    List<ByteString> membersOf(DtValue value) {
        return value.getGsetValueList();
    }
}

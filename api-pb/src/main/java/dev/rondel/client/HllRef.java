package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.HllOp;
import java.util.List;

/** A HyperLogLog, whose value is an estimate of how many distinct members were added. */
public final class HllRef<T> extends AddableRef<T, Long, HllRef<T>> {
    HllRef(DataTypeRef data, Codec<T> codec) {
        super(data, DataType.HLL, codec);
    }

    @Override
    public HllRef<T> after(Context context) {
        return data.after(context).asHll(codec);
    }

    @Override
    DtOp adding(List<ByteString> members) {
        return DtOp.newBuilder()
                .setHllOp(HllOp.newBuilder().addAllAdds(members))
                .build();
    }

    @Override
    Long decode(DtValue value) {
        return value.getHllValue();
    }
}

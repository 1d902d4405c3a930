package dev.rondel.client;

import dev.rondel.pb.CounterOp;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtValue;
import java.util.concurrent.CompletableFuture;

/** A counter. */
public final class CounterRef extends TypedRef<Long, CounterRef> {
    CounterRef(DataTypeRef data) {
        super(data, DataType.COUNTER);
    }

    /** Adds an amount, which may be negative. */
    public Context increment(long amount) {
        return Futures.await(() -> incrementAsync(amount));
    }

    public CompletableFuture<Context> incrementAsync(long amount) {
        return data.updateAsync(op(amount));
    }

    @Override
    public CounterRef after(Context context) {
        return data.after(context).asCounter();
    }

    @Override
    Long decode(DtValue value) {
        return value.getCounterValue();
    }

    static DtOp op(long amount) {
        return DtOp.newBuilder()
                .setCounterOp(CounterOp.newBuilder().setIncrement(amount))
                .build();
    }
}

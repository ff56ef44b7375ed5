import edu.rit.gpu.Struct;
import java.nio.ByteBuffer;

/** The struct of kernels.cu, with padding inside and at the end. */
final class Particle extends Struct {
    short kind;
    double mass;
    float charge;

    Particle(int value) {
        kind = (short) value;
        mass = value;
        charge = value;
    }

    public static long sizeof() {
        return 24;
    }

    @Override
    public void toStruct(ByteBuffer buf) {
        buf.putShort(kind).position(buf.position() + 6).putDouble(mass).putFloat(charge);
    }

    @Override
    public void fromStruct(ByteBuffer buf) {
        kind = buf.getShort();
        mass = buf.position(buf.position() + 6).getDouble();
        charge = buf.getFloat();
    }

    /** What it would be made from. */
    int value() {
        Check.equal((short) mass, kind);
        Check.equal((float) mass, charge);
        return (int) mass;
    }
}

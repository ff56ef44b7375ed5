/** A matrix or a row as libraries keep one. Only the field of the array's type is set. */
final class ArrayHolder {
    double[] doubles;
    float[] floats;
    long[] longs;
    int[] ints;
    short[] shorts;
    char[] chars;
    byte[] bytes;
    boolean[] booleans;
    int offset, pitch;

    ArrayHolder(Object array) {
        hold(array);
    }

    void hold(Object array) {
        doubles = array instanceof double[] typed ? typed : null;
        floats = array instanceof float[] typed ? typed : null;
        longs = array instanceof long[] typed ? typed : null;
        ints = array instanceof int[] typed ? typed : null;
        shorts = array instanceof short[] typed ? typed : null;
        chars = array instanceof char[] typed ? typed : null;
        bytes = array instanceof byte[] typed ? typed : null;
        booleans = array instanceof boolean[] typed ? typed : null;
    }

    Object array() {
        return doubles != null ? doubles : floats != null ? floats : longs != null ? longs : ints != null ? ints
                : shorts != null ? shorts : chars != null ? chars : bytes != null ? bytes : booleans;
    }
}

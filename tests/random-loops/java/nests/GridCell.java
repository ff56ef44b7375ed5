/** An element of a grid of objects. A nest uses one field, and must leave its neighbours alone. */
class GridCell {
    /** A cell of another class, with the same fields. */
    static final class Marked extends GridCell {
        int mark;
    }

    double doubleValue;
    float floatValue;
    long longValue;
    int intValue;
    short shortValue;
    char charValue;
    byte byteValue;
    boolean booleanValue;

    final void set(double real, long whole) {
        doubleValue = real;
        floatValue = (float) real;
        longValue = whole;
        intValue = (int) whole;
        shortValue = (short) whole;
        charValue = (char) whole;
        byteValue = (byte) whole;
        booleanValue = (whole & 1) != 0;
    }

    final long digest() {
        return Double.doubleToLongBits(doubleValue) + 3L * Float.floatToIntBits(floatValue) + 5 * longValue
                + 7L * intValue + 11 * shortValue + 13 * charValue + 17 * byteValue + (booleanValue ? 19 : 0);
    }
}

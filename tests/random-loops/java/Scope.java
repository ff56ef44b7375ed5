import java.util.ArrayList;
import java.util.List;

/** What a statement of a generated kernel can see. */
record Scope(List<Axis> axes, List<Local> locals) {
    /** An enclosing loop. On good inputs the int expression `position` stays in [0, extent) and never repeats. */
    record Axis(String position, String extent) {}

    record Local(String type, String name, boolean assignable) {}

    Scope with(Axis axis) {
        List<Axis> more = new ArrayList<>(axes);
        more.add(axis);
        return new Scope(more, locals);
    }

    Scope with(Local local) {
        List<Local> more = new ArrayList<>(locals);
        more.add(local);
        return new Scope(axes, more);
    }
}

package tools;

import com.sun.jdi.*;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.BufferedReader;
import java.util.*;
import swap.Swapper;

/** Usage: Debugger COMMAND...: starts debugged.Bank with the command, debugs it on loopback, and prints what it sees. */
public final class Debugger {
    private static final String BANK = "debugged.Bank";

    private final VirtualMachine vm;
    private final EventRequestManager requests;
    private ClassType bank;
    private ThreadReference thread;

    private Debugger(VirtualMachine vm) {
        this.vm = vm;
        requests = vm.eventRequestManager();
    }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static String place(Location location) {
        return location == null ? "nowhere" : location.method().name() + ":" + location.lineNumber() + "@" + location.codeIndex();
    }

    static String text(Value value) {
        if (value instanceof ArrayReference array) return array.getValues().stream().map(Debugger::text).toList().toString();
        return value instanceof ObjectReference object && !(value instanceof StringReference) ? object.type().name() : String.valueOf(value);
    }

    /** Resumes until the request has its event, and deletes it. */
    <E extends Event> E await(Class<E> kind, EventRequest request) throws InterruptedException {
        request.enable();
        for (;;) {
            vm.resume();
            for (Event event : vm.eventQueue().remove()) {
                if (event.request() != request) continue;
                requests.deleteEventRequest(request);
                if (event instanceof LocatableEvent located) thread = located.thread();
                return kind.cast(event);
            }
        }
    }

    Method method(String name) { return bank.methodsByName(name).get(0); }

    void runTo(String name) throws Exception {
        show("breakpoint", place(await(BreakpointEvent.class, requests.createBreakpointRequest(method(name).location())).location()), thread.name());
    }

    void step(int size, int depth) throws Exception {
        StepRequest request = requests.createStepRequest(thread, size, depth);
        for (String skipped : List.of("java.*", "jdk.*", "sun.*")) request.addClassExclusionFilter(skipped);
        show("step", place(await(StepEvent.class, request).location()), locals(thread.frame(0)));
    }

    static Map<String, String> locals(StackFrame frame) throws AbsentInformationException {
        Map<String, String> values = new TreeMap<>();
        frame.getValues(frame.visibleVariables()).forEach((variable, value) -> values.put(variable.name(), text(value)));
        return values;
    }

    static List<String> ownFrames(ThreadReference of) throws IncompatibleThreadStateException {
        return of.frames().stream().map(StackFrame::location).filter(at -> at.declaringType().name().equals(BANK)).map(Debugger::place).toList();
    }

    void set(String name, Value value) throws Exception {
        StackFrame frame = thread.frame(0);
        frame.setValue(frame.visibleVariableByName(name), value);
    }

    void classes() throws Exception {
        ClassPrepareRequest request = requests.createClassPrepareRequest();
        request.addClassFilter(BANK);
        bank = (ClassType) await(ClassPrepareEvent.class, request).referenceType();
        show("class", bank.sourceName(), bank.isInitialized(), bank.superclass().name(), bank.fields(), bank.fieldByName("log").genericSignature(),
                method("deposit").variables().stream().map(LocalVariable::name).toList(), method("balance").bytecodes().length,
                bank.constantPoolCount(), bank.constantPool().length, bank.module().name(), bank.classLoader().type().name());
    }

    void stepsAndLocals() throws Exception {
        runTo("deposit");
        show("frames", ownFrames(thread), locals(thread.frame(1)));
        for (int i = 0; i < 2; i++) step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        step(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        step(StepRequest.STEP_MIN, StepRequest.STEP_INTO);
        step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        for (int i = 0; i < 4; i++) step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        set("total", vm.mirrorOf(5_000_000_000L));
        set("rate", vm.mirrorOf(0.25));
        set("i", vm.mirrorOf(1));
        set("who", vm.mirrorOf("zoë"));
        for (int i = 0; i < 2; i++) step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
    }

    void fieldsAndCalls() throws Exception {
        Field balance = bank.fieldByName("balance");
        ModificationWatchpointEvent write = await(ModificationWatchpointEvent.class, requests.createModificationWatchpointRequest(balance));
        show("write", place(write.location()), write.valueCurrent(), write.valueToBe());
        AccessWatchpointEvent read = await(AccessWatchpointEvent.class, requests.createAccessWatchpointRequest(balance));
        show("read", place(read.location()), read.valueCurrent());
        ObjectReference self = thread.frame(0).thisObject();
        self.setValue(balance, vm.mirrorOf(200L));
        bank.setValue(bank.fieldByName("audits"), vm.mirrorOf(40));
        show("call", self.invokeMethod(thread, method("describe"), List.of(vm.mirrorOf("is "), vm.mirrorOf(0.5)), 0));
        try {
            self.invokeMethod(thread, method("describe"), List.of(vm.mirrorOf(""), vm.mirrorOf(-1.0)), ObjectReference.INVOKE_SINGLE_THREADED);
        } catch (InvocationException e) {
            show("call", text(e.exception()));
        }
    }

    void hotSwapAndReturns() throws Exception {
        ReferenceType fee = vm.classesByName(BANK + "$FeeA").get(0);
        vm.redefineClasses(Map.of(fee, Swapper.edition(fee.name(), 'B')));
        MethodEntryRequest entry = requests.createMethodEntryRequest();
        entry.addClassFilter(fee);
        show("entry", place(await(MethodEntryEvent.class, entry).location()));
        MethodExitRequest exit = requests.createMethodExitRequest();
        exit.addThreadFilter(thread);
        show("exit", await(MethodExitEvent.class, exit).returnValue());
    }

    void exception(boolean isCaught) throws Exception {
        ExceptionRequest request = requests.createExceptionRequest(null, isCaught, !isCaught);
        request.addClassFilter(BANK);
        ExceptionEvent thrown = await(ExceptionEvent.class, request);
        show("exception", text(thrown.exception()), place(thrown.location()), place(thrown.catchLocation()), thread.ownedMonitors().size());
    }

    void threads() throws Exception {
        runTo("work");
        show("worker", thread.threadGroup().name(), thread.threadGroup().parent().name(), locals(thread.frame(0)));
        runTo("contended");
        ThreadReference worker = (ThreadReference) thread.frame(0).getArgumentValues().get(0);
        show("blocked", worker.status() == ThreadReference.THREAD_STATUS_MONITOR, worker.isSuspended(), text(worker.currentContendedMonitor()),
                ownFrames(worker).subList(1, 3), thread.ownedMonitorsAndFrames().get(0).stackDepth(), vm.allThreads().contains(worker),
                thread.threadGroup().threads().contains(worker));
        MonitorContendedEnteredRequest entered = requests.createMonitorContendedEnteredRequest();
        entered.addThreadFilter(worker);
        show("entered", text(await(MonitorContendedEnteredEvent.class, entered).monitor()));
        if (Runtime.version().feature() < 21) return;
        runTo("work");
        // The second passes a sleep, in which the thread leaves its carrier.
        for (int i = 0; i < 2; i++) step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        show("virtual", ownFrames(thread), thread.isSuspended());
    }

    void objects() throws Exception {
        runTo("collected");
        StringReference kept = vm.mirrorOf("kept");
        kept.disableCollection();
        step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        show("kept", kept.isCollected(), kept.value());
    }

    void run() throws Exception {
        show("start", vm.eventQueue().remove().eventIterator().next() instanceof VMStartEvent);
        classes();
        stepsAndLocals();
        fieldsAndCalls();
        hotSwapAndReturns();
        exception(true);
        threads();
        objects();
        exception(false);
        await(VMDeathEvent.class, requests.createVMDeathRequest());
        vm.resume();
    }

    static VirtualMachine connect(String port) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.transport().name().equals("dt_socket")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        return connector.attach(arguments);
    }

    public static void main(String[] args) throws Exception {
        Process process = new ProcessBuilder(args).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (BufferedReader out = process.inputReader()) {
            new Debugger(connect(out.readLine().replaceAll(".*[ :]", ""))).run();
            out.lines().filter(line -> !line.startsWith("Listening for")).forEach(System.out::println);
            show("status", process.waitFor());
        } finally {
            process.destroyForcibly();
        }
    }
}

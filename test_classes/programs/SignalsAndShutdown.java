// Ways for a process to end: signals, shutdown hooks, exit, halt and uncaught exceptions, each in a child VM.
import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.SynchronousQueue;

public class SignalsAndShutdown {
    static void waitForEver() {
        while (true) java.util.concurrent.locks.LockSupport.park();
    }

    static void child(String mode) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        runtime.addShutdownHook(new Thread(() -> {
            try {
                runtime.addShutdownHook(new Thread());
            } catch (IllegalStateException e) {
                System.out.println("hook: " + e.getMessage());
            }
            if (mode.equals("halt in hook")) runtime.halt(9);
        }));
        Thread daemon = new Thread(() -> { while (true) Objects.hash(new int[100]); });
        daemon.setDaemon(true);
        daemon.start();
        Thread main = Thread.currentThread();
        switch (mode) {
            case "exit", "halt in hook" -> System.exit(3);
            case "halt" -> runtime.halt(4);
            case "throw" -> throw new IllegalStateException();
            case "outlived" -> new Thread(() -> {
                while (main.isAlive()) Thread.yield();
                System.out.println("after main");
            }).start();
            default -> {
                System.out.println("ready");
                waitForEver();
            }
        }
    }

    static void runChild(String mode) throws Exception {
        String vm = ProcessHandle.current().info().command().orElseThrow();
        Process child = new ProcessBuilder(vm, "-cp", System.getProperty("java.class.path"), "SignalsAndShutdown", mode)
                .redirectError(ProcessBuilder.Redirect.DISCARD).start();
        List<String> lines = new ArrayList<>();
        try (BufferedReader out = child.inputReader()) {
            for (String line; (line = out.readLine()) != null; lines.add(line)) {
                if (line.equals("ready")) child.toHandle().destroy();
            }
        }
        System.out.println(mode + ": " + lines + " status " + child.waitFor());
    }

    // Reflective, because javac warns of any direct use of sun.misc.Signal.
    static void handleOwnSignal(String name) throws Exception {
        Class<?> signalType = Class.forName("sun.misc.Signal"), handlerType = Class.forName("sun.misc.SignalHandler");
        SynchronousQueue<String> seen = new SynchronousQueue<>();
        Object handler = Proxy.newProxyInstance(null, new Class<?>[] {handlerType}, (self, method, given) -> {
            seen.put(given[0] + " on " + Thread.currentThread().getName());
            return null;
        });
        try {
            Object signal = signalType.getConstructor(String.class).newInstance(name);
            signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, handler);
            signalType.getMethod("raise", signalType).invoke(null, signal);
            System.out.println(name + ": " + signalType.getMethod("getNumber").invoke(signal) + " " + seen.take());
        } catch (InvocationTargetException e) {
            System.out.println(name + ": " + e.getCause());
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 1) {
            child(args[0]);
            return;
        }
        for (String mode : List.of("exit", "halt", "halt in hook", "throw", "outlived", "terminated")) runChild(mode);
        for (String name : List.of("USR1", "WINCH", "TERM", "KILL", "SEGV", "QUIT", "NONE")) handleOwnSignal(name);
        java.nio.channels.Pipe pipe = java.nio.channels.Pipe.open();
        pipe.source().close();
        try {
            pipe.sink().write(java.nio.ByteBuffer.allocate(1));
        } catch (IOException e) {
            System.out.println("closed pipe: " + e);
        }
    }
}

package tools;

import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** Usage: Attacher AGENT-JAR COMMAND...: starts swap.Waiter with the command, and prints what the JDK's tools make of it. */
public final class Attacher {
    private Attacher() {}

    static String tool(String name, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/" + name, "-J-XX:TieredStopAtLevel=1"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    static void inspect(String pid, String agent) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(pid);
        System.out.println("property " + vm.getSystemProperties().getProperty("colour"));
        System.out.println("socket " + PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of("/tmp/.java_pid" + pid))));
        System.out.println(tool("jps", "-lm").lines().filter(line -> line.startsWith(pid + " ")).findFirst().orElse("").replace(pid, "jps"));
        System.out.println("jstack " + tool("jstack", "-l", pid));
        System.out.println("jcmd " + tool("jcmd", pid, "Thread.print").contains("Found one Java-level deadlock"));
        Path dump = Path.of(agent).resolveSibling("all threads.json");
        String reply = tool("jcmd", pid, "Thread.dump_to_file -overwrite -format=json \"" + dump + "\"");
        System.out.println("dump " + (Files.exists(dump) ? Files.readString(dump).contains("\"name\": \"right\"") : reply));
        System.out.println("jcmd " + tool("jcmd", pid, "JFR.start"));
        try {
            vm.loadAgent(agent, "B");
        } catch (AgentLoadException e) {
            System.out.println(e.getMessage());
        }
        vm.detach();
    }

    public static void main(String[] args) throws Exception {
        Process process = new ProcessBuilder(List.of(args).subList(1, args.length)).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String pid = Long.toString(process.pid());
        try (BufferedReader out = process.inputReader()) {
            System.out.println(out.readLine());
            try {
                inspect(pid, args[0]);
            } catch (AttachNotSupportedException e) {
                System.out.println(e.getMessage());
            }
            process.getOutputStream().close();
            System.out.println("result " + out.readLine() + ", status " + process.waitFor());
        } finally {
            process.destroyForcibly();
        }
        System.out.println("files left " + Files.exists(Path.of("/tmp/.java_pid" + pid)) + " "
                + Files.exists(Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), pid)));
    }
}

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Usage: java -cp 'SPARK_HOME/jars/*' MendHadoop.java FOLDER
 *
 * <p>The Hadoop in Spark 4.1 calls {@code Subject.getSubject}, which throws on JDK 25, whatever the VM. This writes a
 * copy of that one class which calls {@code Subject.current}. The folder must precede Spark's jars on the class path.
 */
public class MendHadoop {
    static final String CALLER = "org/apache/hadoop/security/UserGroupInformation.class";
    static final ClassDesc SUBJECT = ClassDesc.of("javax.security.auth.Subject");

    static void mend(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeInstruction call && call.owner().matches(SUBJECT)
                && call.name().equalsString("getSubject")) {
            code.pop().invokestatic(SUBJECT, "current", MethodTypeDesc.of(SUBJECT));
        } else {
            code.with(element);
        }
    }

    public static void main(String[] args) throws IOException {
        try (InputStream original = Objects.requireNonNull(ClassLoader.getSystemResourceAsStream(CALLER), CALLER)) {
            ClassFile format = ClassFile.of();
            byte[] mended = format.transformClass(
                    format.parse(original.readAllBytes()), ClassTransform.transformingMethodBodies(MendHadoop::mend));
            Path copy = Path.of(args[0], CALLER);
            Files.createDirectories(copy.getParent());
            Files.write(copy, mended);
        }
    }
}

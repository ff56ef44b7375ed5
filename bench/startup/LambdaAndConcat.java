// Links one lambda and one string concatenation, the two invokedynamic sites that nearly every program has.
import java.util.function.IntFunction;

public class LambdaAndConcat {
    public static void main(String[] args) {
        IntFunction<String> describe = count -> "Hello, World, with " + count + " arguments";
        System.out.println(describe.apply(args.length));
    }
}

// LIBSVM trains a support vector classifier with an RBF kernel, and scores fresh samples with it.
// needs: default
// offloads: libsvm.SVC_Q.get_Q libsvm.svm.svm_predict_values
// jars: libsvm3.jar
// packages: libsvm3-java
import java.util.Locale;
import java.util.Random;
import libsvm.svm;
import libsvm.svm_model;
import libsvm.svm_node;
import libsvm.svm_parameter;
import libsvm.svm_problem;

public class LibsvmRbf {
    record Size(int training, int fresh, int features) {}

    /** Dense samples of two classes that overlap along a plane. */
    static svm_problem randomProblem(Random random, int samples, int features) {
        svm_problem problem = new svm_problem();
        problem.l = samples;
        problem.x = new svm_node[samples][features];
        problem.y = new double[samples];
        for (int i = 0; i < samples; i++) {
            svm_node[] sample = problem.x[i];
            for (int j = 0; j < features; j++) {
                sample[j] = new svm_node();
                sample[j].index = j + 1;
                sample[j].value = 2 * random.nextDouble() - 1;
            }
            double noise = 2 * random.nextDouble() - 1;
            problem.y[i] = sample[0].value + sample[1].value + noise > 0 ? 1 : -1;
        }
        return problem;
    }

    static svm_parameter rbfParameters(int features) {
        svm_parameter parameters = new svm_parameter();
        parameters.svm_type = svm_parameter.C_SVC;
        parameters.kernel_type = svm_parameter.RBF;
        parameters.gamma = 1.0 / features;
        parameters.C = 1;
        parameters.eps = 1e-3;
        parameters.cache_size = 100;
        parameters.shrinking = 1;
        return parameters;
    }

    public static void main(String[] args) {
        Size size = switch (args[0]) {
            case "tiny" -> new Size(101, 31, 8);
            case "cpu" -> new Size(2000, 500, 32);
            default -> throw new IllegalArgumentException("size must be tiny or cpu");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        Random random = new Random(108);
        svm_problem training = randomProblem(random, size.training(), size.features());
        svm_problem fresh = randomProblem(random, size.fresh(), size.features());
        svm_parameter parameters = rbfParameters(size.features());
        svm.svm_set_print_string_function(text -> {});

        svm_model model = null;
        double[] labels = new double[fresh.l];
        double[][] scores = new double[fresh.l][1];
        for (int round = 1; round <= rounds; round++) {
            long start = System.nanoTime();
            model = svm.svm_train(training, parameters);
            for (int i = 0; i < fresh.l; i++) {
                labels[i] = svm.svm_predict_values(model, fresh.x[i], scores[i]);
            }
            double millis = (System.nanoTime() - start) / 1e6;
            System.err.printf(Locale.ROOT, "round %d %.3f%n", round, millis);
        }

        int correct = 0;
        double margins = 0;
        for (int i = 0; i < fresh.l; i++) {
            correct += labels[i] == fresh.y[i] ? 1 : 0;
            margins += Math.abs(scores[i][0]);
        }
        System.out.println("support vectors " + model.l);
        System.out.println("correct " + correct + " of " + fresh.l);
        System.out.printf(Locale.ROOT, "rho %.7e%n", model.rho[0]);
        System.out.printf(Locale.ROOT, "margins %.7e%n", margins);
    }
}

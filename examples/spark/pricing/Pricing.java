// needs: default
// offloads: Pricing.simulate

/** Prices an Asian option by Monte Carlo. It is plain Java, and knows neither Spark nor cratonvm. */
public class Pricing {
    static final int DAYS = 250;

    /** What each path pays, in millionths of the strike price. A path has its own stream of random numbers. */
    static void simulate(long firstPath, long[] payoffs) {
        for (int path = 0; path < payoffs.length; path++) {
            long state = (firstPath + path + 1) * 0x9E3779B97F4A7C15L;
            double price = 1;
            double sum = 0;
            for (int day = 0; day < DAYS; day++) {
                state ^= state << 13;
                state ^= state >>> 7;
                state ^= state << 17;
                price *= 1.0002 + 0.02 * ((int) (state >> 32) / 2147483648.0);
                sum += price;
            }
            payoffs[path] = (long) (1e6 * Math.max(sum / DAYS - 1, 0));
        }
    }

    static long payoffOfBatch(int batch, int paths) {
        long[] payoffs = new long[paths];
        simulate((long) batch * paths, payoffs);
        long total = 0;
        for (long payoff : payoffs) total += payoff;
        return total;
    }

    public static void main(String[] args) {
        System.out.println(payoffOfBatch(0, args.length > 0 ? Integer.parseInt(args[0]) : 500));
    }
}

package ledger;

import java.util.StringJoiner;

public class Ledger {
    private final Rates rates;

    public Ledger(Rates rates) {
        this.rates = rates;
    }

    public double total(long[] cents, String currency) {
        long sum = 0;
        for (int i = 0; i < cents.length; i++) sum += Math.max(cents[i], 0);
        return sum * rates.of(currency) / 100;
    }

    public String sample(StringJoiner pages) {
        pages.add("total");
        if (pages.length() < 3) return "audit";
        return pages.length() > 99 ? "long" : "skip";
    }
}

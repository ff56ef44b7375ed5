package ledger;

/** It is final, so only an inline mock can stand in for it. */
public final class Rates {
    public double of(String currency) {
        if (currency.equals("EUR")) return 1.0;
        if (currency.equals("CHF")) return 1.25;
        throw new IllegalArgumentException(currency);
    }
}

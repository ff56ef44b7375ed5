package ledger;

import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.Mockito.*;

import java.util.StringJoiner;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest {
    @Test
    void runsOnTheVmOfGradle() {
        assertEquals(System.getProperty("expected.vm"), System.getProperty("java.vm.name"));
    }

    @Test
    void mocksAFinalClassWhoseCallerIsHot() {
        Ledger real = new Ledger(new Rates());
        for (int i = 0; i < 200_000; i++) assertEquals(2.5, real.total(new long[] {200, -5}, "CHF"));
        Rates rates = mock(Rates.class);
        when(rates.of("CHF")).thenReturn(3.0);
        assertEquals(6.0, new Ledger(rates).total(new long[] {200}, "CHF"));
        verify(rates).of("CHF");
        assertEquals(2.5, real.total(new long[] {200}, "CHF"));
    }

    @Test
    void spiesOnAFinalClass() {
        Rates rates = spy(new Rates());
        doReturn(0.5).when(rates).of("USD");
        assertEquals(1.5, rates.of("USD") + rates.of("EUR"));
        assertThrows(IllegalArgumentException.class, () -> rates.of("XXX"));
    }

    @Test
    void mocksAClassOfTheJdk() {
        StringJoiner pages = mock(StringJoiner.class);
        when(pages.length()).thenReturn(1, 7);
        Ledger ledger = new Ledger(new Rates());
        assertEquals("audit skip", ledger.sample(pages) + " " + ledger.sample(pages));
        assertEquals("skip", ledger.sample(new StringJoiner(",")));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3_000_000})
    void addsUp(int count) {
        assertEquals(count * (count - 1L) / 2 / 100.0, new Ledger(new Rates()).total(LongStream.range(0, count).toArray(), "EUR"));
    }
}

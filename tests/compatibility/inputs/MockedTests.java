// JUnit with Mockito, which generates its mocks with Byte Buddy.
import static org.junit.Assert.*;
import static org.mockito.Mockito.*;

import java.util.*;
import org.junit.Test;
import org.junit.runner.*;

public class MockedTests {
    public static class Shop {
        public Shop(int unused) {}
        public int price(String item) { return 1; }
    }

    @Test public void mocksAClass() {
        Shop shop = mock(Shop.class);
        when(shop.price(startsWith("t"))).thenReturn(5);
        assertEquals(5, shop.price("tea") + shop.price("jam"));
    }

    @Test public void failsToVerify() { verify(mock(Runnable.class)).run(); }
    @Test(expected = NoSuchElementException.class) public void throwsAsExpected() { List.of().iterator().next(); }
    @Test(timeout = 50) public void timesOut() throws InterruptedException { Thread.sleep(60_000); }

    public static void main(String[] args) {
        Result result = JUnitCore.runClasses(MockedTests.class);
        System.out.println(result.getRunCount() + " run");
        result.getFailures().forEach(System.out::println);
    }
}

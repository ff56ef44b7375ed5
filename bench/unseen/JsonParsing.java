// Writes JSON documents and parses them into maps and lists. One in sixteen is cut short, and ends in an exception.
import java.math.BigDecimal;
import java.util.*;

public class JsonParsing {
    static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        Object value() {
            if (accept('{')) return object();
            if (accept('[')) return array();
            if (peek() == '"') return string();
            int start = at;
            while (Character.isLetterOrDigit(peek()) || peek() == '-') at++;
            String word = text.substring(start, at);
            return switch (word) {
                case "true" -> Boolean.TRUE;
                case "false" -> Boolean.FALSE;
                default -> Long.valueOf(word);
            };
        }

        private Map<String, Object> object() {
            Map<String, Object> members = new LinkedHashMap<>();
            do {
                String key = string();
                expect(':');
                members.put(key, value());
            } while (accept(','));
            expect('}');
            return members;
        }

        private List<Object> array() {
            List<Object> items = new ArrayList<>();
            do {
                items.add(value());
            } while (accept(','));
            expect(']');
            return items;
        }

        private String string() {
            expect('"');
            StringBuilder out = new StringBuilder();
            for (; peek() != '"'; at++) {
                if (peek() == '\\') at++;
                out.append(peek());
            }
            at++;
            return out.toString();
        }

        private char peek() {
            if (at == text.length()) throw new IllegalArgumentException("the text ends at " + at);
            return text.charAt(at);
        }

        private boolean accept(char wanted) {
            while (Character.isWhitespace(peek())) at++;
            if (peek() != wanted) return false;
            at++;
            return true;
        }

        private void expect(char wanted) {
            if (!accept(wanted)) throw new IllegalArgumentException("expected " + wanted + " at " + at);
        }
    }

    static String order(int id, Random random) {
        StringBuilder out = new StringBuilder("{\"id\": ").append(id);
        out.append(", \"paid\": ").append(random.nextBoolean()).append(", \"lines\": [");
        for (int left = random.nextInt(8); left >= 0; left--) {
            out.append("{\"item\": \"part \\\"").append(Integer.toHexString(random.nextInt())).append("\\\"\", ");
            out.append("\"cents\": ").append(random.nextInt(100_000) - 500).append(left > 0 ? "}, " : "}");
        }
        return out.append("]}").toString();
    }

    static long round(int documents) {
        Random random = new Random(12);
        long checksum = 0;
        for (int id = 0; id < documents; id++) {
            String text = order(id, random);
            if (id % 16 == 0) text = text.substring(0, random.nextInt(text.length()));
            try {
                checksum = checksum * 31 + new Parser(text).value().hashCode();
            } catch (IllegalArgumentException e) {
                checksum += e.getMessage().hashCode();
            }
        }
        return checksum;
    }

    public static void main(String[] args) {
        int documents = switch (args.length > 0 ? args[0] : "") {
            case "tiny" -> 100;
            case "cpu" -> 40_000;
            default -> throw new IllegalArgumentException("usage: JsonParsing tiny|cpu [rounds]");
        };
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        long checksum = 0;
        for (int k = 1; k <= rounds; k++) {
            long start = System.nanoTime();
            long result = round(documents);
            long elapsed = System.nanoTime() - start;
            if (k > 1 && result != checksum) throw new AssertionError("round " + k + " gave another result");
            checksum = result;
            System.err.println("round " + k + " " + BigDecimal.valueOf(elapsed, 6).toPlainString());
        }
        System.out.println(checksum);
    }
}

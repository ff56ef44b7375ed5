// Jackson's data binding, printed through Log4j with the caller's location.
import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.*;
import java.util.*;
import org.apache.logging.log4j.*;

public class LoggedJson {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Order.class))
    interface Event {}

    record Order(@JsonProperty("no") int number, Map<String, List<Double>> prices) implements Event {}

    public static void main(String[] args) throws Exception {
        Logger log = LogManager.getLogger();
        ObjectMapper mapper = new ObjectMapper().enable(SerializationFeature.INDENT_OUTPUT);
        String json = mapper.writeValueAsString(new Event[] {new Order(7, Map.of("tea", List.of(1.5, 2e9)))});
        log.error("{} {}", json, mapper.readValue(json, new TypeReference<List<Event>>() {}));
        log.error("failed", new IllegalStateException(new ArithmeticException()));
    }
}

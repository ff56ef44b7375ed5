// The same SQL on whichever JDBC driver is on the class path.
import java.sql.*;

public class Database {
    public static void main(String[] args) throws SQLException {
        boolean sqlite = DriverManager.drivers().anyMatch(driver -> driver.toString().contains("sqlite"));
        try (Connection connection = DriverManager.getConnection(sqlite ? "jdbc:sqlite::memory:" : "jdbc:hsqldb:mem:a");
             Statement statement = connection.createStatement()) {
            statement.execute("create table sales (id int primary key, shop varchar(20), amount double)");
            connection.setAutoCommit(false);
            try (PreparedStatement insert = connection.prepareStatement("insert into sales values (?, ?, ?)")) {
                for (int id = 0; id < 5000; id++) {
                    insert.setInt(1, id);
                    insert.setString(2, "caf\u00e9 " + id % 7);
                    insert.setDouble(3, id * 0.25);
                    insert.addBatch();
                }
                insert.executeBatch();
            }
            connection.commit();
            statement.execute("delete from sales where id > 10");
            connection.rollback();
            try (ResultSet rows = statement.executeQuery("select shop, sum(amount) from sales group by shop order by 1")) {
                while (rows.next()) System.out.println(rows.getString(1) + " " + rows.getDouble(2));
            }
            try {
                statement.execute("insert into sales values (1, 'again', 0)");
            } catch (SQLException e) {
                System.out.println(e.getClass() + " " + e.getErrorCode());
            }
        }
    }
}

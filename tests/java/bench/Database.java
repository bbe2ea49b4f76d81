package bench;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Fills, joins, updates and empties two tables of an H2 database in memory. */
public final class Database extends Workload {
    private static final int CUSTOMERS = 500;
    private static final int PURCHASES = 5000;
    private static final String REPORT = """
            select region, name, sum(amount) from customer join purchase on purchase.customer = customer.id
            where name like ? or region > ? group by region, name order by 3 desc, 2, 1""";

    @Override
    public long run() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
                Statement statement = connection.createStatement()) {
            statement.execute("create table customer(id int primary key, name varchar(40), region int)");
            statement.execute("create table purchase(id int primary key, customer int references customer, amount dec(9, 2))");
            fill(connection);
            long hash = report(connection);
            hash = hash * 31 + statement.executeUpdate("update purchase set amount = amount + 1 where mod(id, 3) = 0");
            return hash * 31 + statement.executeUpdate("delete from purchase where amount > 60");
        }
    }

    private static void fill(Connection connection) throws SQLException {
        try (PreparedStatement customer = connection.prepareStatement("insert into customer values (?, ?, ?)");
                PreparedStatement purchase = connection.prepareStatement("insert into purchase values (?, ?, ?)")) {
            for (int id = 0; id < CUSTOMERS; id++) {
                bind(customer, id, "name" + id * 7919 % 1000, id % 13).executeUpdate();
            }
            for (int id = 0; id < PURCHASES; id++) {
                bind(purchase, id, id * 31 % CUSTOMERS, BigDecimal.valueOf(id * 17 % 9000, 2)).executeUpdate();
            }
        }
    }

    private static long report(Connection connection) throws SQLException {
        long hash = 0;
        try (PreparedStatement query = connection.prepareStatement(REPORT)) {
            for (int region = 0; region < 5; region++) {
                try (ResultSet rows = bind(query, "name" + region + "%", region).executeQuery()) {
                    while (rows.next()) {
                        hash = hash * 31 + rows.getString(2).hashCode() + rows.getBigDecimal(3).hashCode();
                    }
                }
            }
        }
        return hash;
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
        return statement;
    }
}

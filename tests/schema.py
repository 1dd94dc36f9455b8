"""A database's tables, in a form that does not depend on the steps by which they were made."""

from django.db import connection


def describe():
    """A line for each column, key, index and check, without the names that Django generates."""
    look, lines = connection.introspection, []
    with connection.cursor() as cursor:
        # Django gives this unused table's id one width from the model and another from its migration.
        for table in set(look.table_names(cursor)) - {"auth_group_permissions"}:
            lines += [f"{table}: {column}" for column in look.get_table_description(cursor, table)]
            for rule in look.get_constraints(cursor, table).values():
                if rule["primary_key"]:  # SQLite lists these in the table's order
                    rule["columns"].sort()
                lines.append(f"{table}: {sorted(rule.items())}")
    return sorted(lines)


def count_rows():
    with connection.cursor() as cursor:
        tables = sorted(connection.introspection.table_names(cursor))
        return {table: cursor.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables}

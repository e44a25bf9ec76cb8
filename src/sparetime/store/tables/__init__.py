"""The SQL: one module for each table, and one for each kind of list that is read across tables."""

"""Reading and writing the formats that people bring, and finding a table's columns."""

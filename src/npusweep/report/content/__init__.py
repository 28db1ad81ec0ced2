"""What the reports say, whatever their format: rankings, tables, findings, and the wording of figures."""

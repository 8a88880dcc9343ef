"""`hostlint compat`: the project against several releases of one host."""

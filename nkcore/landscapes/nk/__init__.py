"""NK landscapes: their terms, and their two compiled forms, a table and a wide one."""

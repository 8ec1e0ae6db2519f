"""The folder of records: its journal, its formats and their upgrades."""

"""`synthesize` on the Formula 1 tables of the Ergast Developer API (CC BY-NC-SA 3.0), read in place."""

"""Tables that SQL cannot make: each module fits on training rows and writes its result to the warehouse."""
